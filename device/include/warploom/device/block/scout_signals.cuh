// What passes between a block's scout and its other warps. All scalar.
#pragma once

#include <warploom/device/base/primitives.cuh>
#include <warploom/device/layout/block_map.hpp>

namespace warploom::detail {

/// What the scout last found, for the leaders to act on between units.
struct scout_signal {
  enum : u32 {
    starved = 1,        ///< warps are idle for want of memory: give back what you do not need
    reserved = 2,       ///< a request is waiting: spawned work must queue up behind it
    high_priority = 4,  ///< such a batch is waiting: put spawned work aside
  };

  /// With `reserved`, the other bits hold the most pages and the most warps that any request is waiting for.
  WARPLOOM_FN static u32 waiting_for(footprint most) { return most.bits << 8 | reserved | starved; }
  WARPLOOM_FN static footprint awaited(u32 signals) { return {signals >> 8}; }
};

/// All that an idle warp needs to know besides its mail.
struct scout_post {
  enum : u32 {
    vacant,
    alert,     ///< the block is idle, so poll often
    relaxed,   ///< units are running, and every poll slows them
    stopping,  ///< the kernel is ending
  };
};

class scout_signals {
 public:
  // For any warp.

  WARPLOOM_FN u32 post() const { return post_.load(); }
  WARPLOOM_FN u32 scout_warp() const { return scout_warp_.load(); }                                    ///< a hint
  WARPLOOM_FN u32 scout_mask() const { return post() != scout_post::vacant ? bit(scout_warp()) : 0; }  ///< the same
  WARPLOOM_FN u32 signals() const { return signals_.load(); }
  WARPLOOM_FN u32 looked_at() const { return looked_at_.load(); }

  /// Whether this warp should give back its grant at its next claim.
  WARPLOOM_FN bool recalled() const { return has_bit(recall_.load(), warp_index()); }

  /// Whether other blocks want spawned work. `answer_sharing` says so to one leader only.
  WARPLOOM_FN bool wants_sharing() const { return sharing_.load() != 0; }
  WARPLOOM_FN bool answer_sharing() { return wants_sharing() && sharing_.exchange(0) != 0; }

  /// A hint: whether the children that a warp here has last run were of this task, and short.
  WARPLOOM_FN bool has_short_children(u32 type) const { return short_children_.load() == type + 1; }
  WARPLOOM_FN void note_short_children(u32 type, bool are_short) { short_children_.store(are_short ? type + 1 : 0); }

  /// Makes this warp the scout, unless there is one.
  WARPLOOM_FN bool try_to_scout() {
    const u32 was = post_.compare_exchange(scout_post::vacant, scout_post::alert);  // reads [scout]
    if (was != scout_post::vacant) return false;
    scout_warp_.store(warp_index());
    acquire_fence<scope::block>();  // acquires [scout]
    return true;
  }

  // For the scout.

  WARPLOOM_FN void announce(u32 recall, u32 signals, bool units_run) {
    recall_.store(recall);
    signals_.store(signals);
    post_.store(units_run ? scout_post::relaxed : scout_post::alert);
  }
  WARPLOOM_FN void ask_for_sharing(bool wanted) { sharing_.store(wanted); }
  WARPLOOM_FN void note_look(u32 now) { looked_at_.store(now); }
  WARPLOOM_FN void stop_block() { post_.store(scout_post::stopping); }

  /// The next scout will see this one's state.
  WARPLOOM_FN void leave_post() {
    release_fence<scope::block>();
    post_.store(scout_post::vacant);  // publishes [scout]
  }

 private:
  block_word<u32> recall_;
  block_word<u32> looked_at_;
  block_word<u32> signals_;
  block_word<u32> sharing_;
  block_word<u32> post_;
  block_word<u32> scout_warp_;
  block_word<u32> short_children_;
};

WARPLOOM_FN scout_signals& block_signals() { return block_map::scout_signals::as<scout_signals>(shared_base()); }

}  // namespace warploom::detail
