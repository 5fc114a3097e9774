// How much a leader claims at once, and how long it runs before it looks up.
//
// A slice is the time that a warp may run units without a look at anything else. Times are the low half of the clock.
#pragma once

#include <warploom/device/layout/geometry.hpp>

namespace warploom::detail {

inline constexpr u32 longest_run = 128;

/// How many units to claim, if the last `run` took `elapsed_ns` and the queue then had `left`. Runs grow while a
/// claim's latency is much of their time, and shrink toward the end of the queue so that no warp is left with a long
/// one.
WARPLOOM_FN u32 next_run(const geometry& sizes, u32 slice_ns, u32 run, u32 elapsed_ns, u32 left) {
  if (elapsed_ns < slice_ns) run *= 2;
  if (elapsed_ns > 2 * slice_ns) run /= 2;
  const u32 half_share = left >> highest_bit(3 * sizes.resident_warps());
  return larger(smaller(smaller(run, u32{longest_run}), half_share), 1U);
}

/// Whether a leader should stand in for the scout, which last looked at `looked_at`. That may be a little after `now`.
WARPLOOM_FN bool look_is_due(u32 slice_ns, bool spawns, u32 now, u32 looked_at) {
  return now + slice_ns - looked_at > (spawns ? 2 : 5) * slice_ns;
}

/// Whether a crew should look up: for a cancellation, and in case its block has no scout.
WARPLOOM_FN bool check_is_due(u32 slice_ns, u32 now, u32 checked_at) {
  return now + slice_ns - checked_at > 4 * slice_ns;
}

/// Whether a leader should report, so that `batch::progress` does not lag far.
WARPLOOM_FN bool report_is_due(u32 slice_ns, u32 now, u32 reported_at) { return now - reported_at > 32 * slice_ns; }

/// Whether spawned work that has `held` a grant `since` then should queue up behind a request. A larger one may need
/// several to make way. To swap with any other gains only fairness, and costs a round of placement.
WARPLOOM_FN bool turn_is_over(u32 slice_ns, footprint held, footprint awaited, u32 since, u32 now) {
  return awaited.warps() > held.warps() || awaited.pages() > held.pages() || now - since > 16 * slice_ns;
}

/// Where a unit that has waited for the spill pool `since` then stands in line. Larger goes first: high priority, then
/// the longest wait. A line passes the pool on one unit at a time, so others join it only once they have waited long.
WARPLOOM_FN u64 spill_rank(bool high_priority, u64 since, u64 now) {
  constexpr u64 patience_ns = 1'000'000;
  constexpr u64 top = u64{1} << 63;
  if (high_priority) return ~since | top;
  return now - since > patience_ns ? ~since & ~top : 0;
}

}  // namespace warploom::detail
