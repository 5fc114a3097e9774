// How an idle warp is told what to do. All scalar.
#pragma once

#include <warploom/device/block/chime.cuh>

namespace warploom::detail {

struct mail {
  enum : u32 {
    none,
    run,     ///< lead: units have been claimed for you
    served,  ///< lead: your request has been met
    popped,  ///< lead: an item of the ready queue is yours
    assist,  ///< join a leader for one unit
    crew,    ///< join a crew
    piece,   ///< take part in the block's piece
    graph,   ///< stand by for a graph
  };
  u32 bits;

  WARPLOOM_FN static mail to_assist(u32 leader, u32 rank) { return {assist | leader << 8 | rank << 16}; }
  WARPLOOM_FN static mail to_crew(u32 keeper, u32 queue) { return {crew | keeper << 8 | queue << 16}; }
  WARPLOOM_FN u32 kind() const { return bits & 0xff; }
  WARPLOOM_FN u8 warp() const { return static_cast<u8>(bits >> 8); }    ///< the leader, or the keeper
  WARPLOOM_FN u8 place() const { return static_cast<u8>(bits >> 16); }  ///< the rank, or the first queue
};

class mailboxes {
 public:
  /// The warp will see the grant and the assignment that the sender has filled in. Ring the chime after the last.
  WARPLOOM_FN void send(u32 warp, mail message) {
    release_fence<scope::block>();
    boxes_[warp].store(message.bits);  // publishes [mail]
  }

  /// This warp's mail, which stays in its box.
  WARPLOOM_FN mail peek() const { return {boxes_[warp_index()].load()}; }

  WARPLOOM_FN bool has_mail(u32 warp) const { return boxes_[warp].load() != mail::none; }

  /// Empties this warp's box, after `peek` has shown mail.
  WARPLOOM_FN void take() {
    boxes_[warp_index()].store(mail::none);
    acquire_fence<scope::block>();  // acquires [mail]
  }

 private:
  block_word<u32> boxes_[most_warps];
};

WARPLOOM_FN mailboxes& block_mail() { return block_map::mailboxes::as<mailboxes>(shared_base()); }

}  // namespace warploom::detail
