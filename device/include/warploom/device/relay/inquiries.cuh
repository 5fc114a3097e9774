// The relay's third job: showing the host what each warp is running. All collective.
//
// The host cannot just copy that. A copy waits for the kernel once any thread has called `cudaFree` or loaded a kernel.
#pragma once

#include <warploom/device/base/primitives.cuh>
#include <warploom/device/layout/grid.hpp>

namespace warploom::detail {

/// Answers the host's inquiry, if it has a new one.
WARPLOOM_FN void answer_inquiry(const grid& gpu) {
  const u32 asked = shuffle(gpu.host.inquiry->load(), 0);
  if (asked == inquiry::none) return;
  if (asked == inquiry::halt) trap();
  grid_report& report = *gpu.host.report;
  if (asked == shuffle(report.answered.load(), 0)) return;
  WARPLOOM_KEEP_ROLLED
  for (u32 warp = lane_index(); warp < gpu.sizes.resident_warps(); warp += warp_size) {
    gpu.host.activities[warp].unit.store(gpu.activities[warp].unit.load());
    gpu.host.activities[warp].started.store(gpu.activities[warp].started.load());
  }
  if (lane_index() == 0) report.answered_at.store(nanoseconds());
  release_fence<scope::system>();
  converge_warp();
  if (lane_index() == 0) report.answered.store(asked);  // publishes [answer]
}

}  // namespace warploom::detail
