// How long the kernel stays with nothing to do, where the user has not said.
//
// The host cannot see a kernel that waits for the SMs. But a program that waits for such a kernel submits nothing until
// the stay has run out. So a stay that runs out is taken for one that was in the way.
#pragma once

#include <warploom/host/options.hpp>

namespace warploom::detail {

class stay_policy {
 public:
  using clock = std::chrono::steady_clock;

  /// What a batch has found.
  enum class arrival {
    awake,        ///< the kernel was there, with nothing to do
    timed_out,    ///< it had left by itself
    stream_busy,  ///< the batch follows other work
    other,        ///< it was busy, or had been told to leave
  };

  /// Whether the next launch gets the long stay. The short one only bridges a `wait` and the next `submit`.
  bool lingers() const { return lingers_; }

  void note(arrival found, clock::time_point now) {
    const clock::duration gap = now - last_;
    last_ = now;
    if (lingers_ && (found == arrival::timed_out || found == arrival::stream_busy)) {
      patience_ = wakes_saved_ >= wakes_worth_a_stay ? least_patience : smaller(8 * patience_, most_patience);
      lingers_ = false;
      near_misses_ = 0;
    } else if (lingers_) {
      if (found == arrival::awake && gap > beyond_a_short_stay) wakes_saved_ = smaller(wakes_saved_ + 1, most_patience);
    } else if (found == arrival::stream_busy || gap > idle_duration::longest_adaptive) {
      near_misses_ = 0;
    } else if (found == arrival::timed_out && ++near_misses_ == patience_) {
      // Only a trial tells whether the program computes between its batches, or runs kernels.
      lingers_ = true;
      wakes_saved_ = 0;
    }
  }

 private:
  static constexpr u32 least_patience = 4;
  static constexpr u32 most_patience = 2048;  // so that trials cost a program with kernels half a microsecond a batch
  static constexpr u32 wakes_worth_a_stay = 64;
  static constexpr std::chrono::microseconds beyond_a_short_stay{25};

  bool lingers_ = true;
  u32 patience_ = least_patience;         // the near misses that call for a trial
  u32 near_misses_ = 0;                   // wakes in a row that the long stay might have saved
  u32 wakes_saved_ = wakes_worth_a_stay;  // since the last trial began
  clock::time_point last_;
};

}  // namespace warploom::detail
