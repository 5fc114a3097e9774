// What a warp can be told to do next, and how it waits while it leads nothing. All scalar.
#pragma once

#include <warploom/device/batch/ready_queue.cuh>
#include <warploom/device/block/mailboxes.cuh>
#include <warploom/device/leader/claims.cuh>

namespace warploom::detail {

enum class step : u8 {
  undecided,
  crew,    ///< work in a crew
  piece,   ///< take part in the block's piece
  graph,   ///< stand by for a graph
  run,     ///< lead the units that are claimed
  assist,  ///< join a leader for one unit
  scout,   ///< until it has work of its own
  relay,   ///< until there is mail
  share,   ///< give spawned work to hungry blocks
  lend,    ///< give children to the block's idle warps, and then run the rest
  stop,
};

struct alignas(4) order {
  step action;
  u8 warp;   ///< the leader to assist, or the crew's keeper
  u8 place;  ///< the rank to assist at, or the crew's queue that this warp has come to

  WARPLOOM_FN bool is_placed() const { return action == step::run || action == step::assist; }
};

/// Waits until there is a role to take, or mail. Mail to lead is left in `message`, with `step::undecided`.
template <bool Spawns, bool Graphs>
WARPLOOM_FN order wait_idle(mail& message) {
  constexpr u32 short_nap_ns = 100;
  constexpr u32 long_nap_ns = 3000;
  constexpr u32 short_naps = 48;  // a warp that has just been placed is the likeliest to get mail
  leader_state& self = own_state();
  if (has_bit(block_arena().relay_mask(), warp_index())) {
    // The relay gets a turn between any two units that it helps with.
    self.relayed = !self.relayed;
    if (self.relayed) return {step::relay};
  }
  u32 parity = block_chime().parity();
  // Spawned units come too slowly for that, and their leaders need the turns that polls would take.
  const bool polls = self.placed && !(Spawns && chime::wakes_sleepers);
  for (u32 naps = polls ? 0 : short_naps;; ++naps) {
    message = block_mail().peek();  // reads [mail]
    if (message.bits != mail::none) break;
    const u32 post = block_signals().post();
    if (post == scout_post::stopping) return {step::stop};
    if (post == scout_post::vacant && block_signals().try_to_scout()) return {step::scout};
    if (naps < short_naps || (!chime::wakes_sleepers && post != scout_post::relaxed)) {
      nap(short_nap_ns);
    } else if (block_chime().sleep(parity, long_nap_ns)) {
      parity ^= 1;
    }
  }
  self.placed =
      message.kind() != mail::crew && message.kind() != mail::piece && !(Graphs && message.kind() == mail::graph);
  block_mail().take();
  if (Graphs && message.kind() == mail::graph) return {step::graph};
  if (message.kind() == mail::crew) return {step::crew, message.warp(), message.place()};
  if (message.kind() == mail::piece) return {step::piece};
  if (message.kind() == mail::assist) return {step::assist, message.warp(), message.place()};
  return {};
}

/// The same, for a warp that may be placed. Returns `step::undecided` for a new leader that has yet to look at its
/// work.
template <bool Spawns, bool Graphs>
WARPLOOM_FN order wait_to_lead(const grid& gpu) {
  mail message{};
  if (const order idle = wait_idle<Spawns, Graphs>(message); idle.action != step::undecided) return idle;
  own_state().leading = true;
  // Units that were claimed just now cannot have been cancelled.
  if (message.bits == mail::run) return {step::run};
  if (message.bits == mail::popped) adopt<Spawns>(gpu, read_ready(gpu, own_assignment().ready_position()));
  return {};
}

}  // namespace warploom::detail
