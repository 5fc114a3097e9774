// What a warp has done and not yet taken off a count. All scalar.
//
// A warp may put its report off while it stays with one batch or join: the units that it has not reported keep the
// count above zero. It must report before it lets anyone else see work that it spawned.
#pragma once

#include <warploom/device/batch/completion.cuh>
#include <warploom/device/layout/block_map.hpp>

namespace warploom::detail {

struct alignas(8) report_counts {
  i32 units;     ///< those run or dropped, less those spawned
  u32 finished;  ///< the submitted units that ran

  WARPLOOM_FN bool empty() const { return units == 0 && finished == 0; }
};

class unreported {
 public:
  WARPLOOM_FN void add_run(u32 units, bool submitted) {
    counts_.units += static_cast<i32>(units);
    counts_.finished += submitted ? units : 0;
  }
  WARPLOOM_FN void add_dropped(u32 units) { counts_.units += static_cast<i32>(units); }
  WARPLOOM_FN void add_spawns(u32 count) { counts_.units -= static_cast<i32>(count); }

  /// The caller must report what this returns.
  WARPLOOM_FN report_counts take() {
    const report_counts taken = counts_;
    if (!taken.empty()) counts_ = {};
    return taken;
  }

 private:
  report_counts counts_;
};

WARPLOOM_FN unreported& own_unreported() { return warp_map::unreported::as<unreported>(shared_base(), warp_index()); }

/// Ends the batch if these were its last units. With `skips_counter` the caller knows that they were.
WARPLOOM_FN void report_to_batch(const grid& gpu, u32 sequence, report_counts counts, bool skips_counter) {
  const batch_counter total =
      skips_counter ? batch_counter{} : count_off(gpu.slot(sequence), counts.units, counts.finished);
  if (total.ended()) end_batch(gpu, sequence, total);
}

}  // namespace warploom::detail
