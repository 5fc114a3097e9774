// How finished and dropped units are counted, and how the end of a batch reaches the host.
// Scalar, unless a function says otherwise.
#pragma once

#include <warploom/device/batch/queue_counter.cuh>

namespace warploom::detail {

/// Tells the host what went wrong in a batch that has ended. Its outcome is to follow.
WARPLOOM_FN void report_trouble(const grid& gpu, u32 sequence, batch_counter total) {
  const batch_slot& slot = gpu.slot(sequence);
  trouble_report& report = gpu.host.troubles[sequence & gpu.slot_mask];
  report.first_failure.store(~slot.first_failure.load());
  report.failures_end.store(gpu.pool.counters->failures.load());
  report.failures.store(slot.failures.load());
  report.finished.store(total.finished());
  report.cancelled.store(slot.dropped.load());
}

/// Signals a batch's end to the host and to the relay. Its slot may be reused from then on.
WARPLOOM_FN void end_batch(const grid& gpu, u32 sequence, batch_counter total) {
  if (total.troubled()) report_trouble(gpu, sequence, total);
  const outcome result = outcome::of(sequence, total.troubled());
  release_fence<scope::system>();
  gpu.host.outcomes[sequence & gpu.slot_mask].store(result.bits);  // publishes [outcome]
  gpu.outcome_of(sequence).store(result.bits);                     // publishes [outcome]
}

/// Takes `units` off a batch's count, `finished` of them submitted units that ran. Returns the count that is left.
WARPLOOM_FN batch_counter count_off(batch_slot& slot, i32 units, u32 finished) {
  const u64 change = finished * batch_counter::one_finished - static_cast<u64>(units);
  release_fence<scope::device>();
  const batch_counter total{slot.count.add(change) + change};  // publishes [report], reads [report]
  if (total.ended()) acquire_fence<scope::device>();           // acquires [report]
  return total;
}

/// Tells the host how far a batch has come.
WARPLOOM_FN void show_progress(const grid& gpu, u32 sequence, batch_counter so_far) {
  gpu.host.progress[sequence & gpu.slot_mask].store(u64{sequence} << 32 | so_far.finished());
}

/// Counts units as finished, for `batch::progress`, while they stay on the count. The caller keeps that above zero.
WARPLOOM_FN void count_progress(batch_slot& slot, u32 finished) {
  if (finished != 0) slot.count.post_add(finished * batch_counter::one_finished);
}

WARPLOOM_FN void mark_dropped(batch_slot& slot) {
  slot.dropped.store(1);
  slot.count.set_bits(batch_counter::trouble);
}

/// Notes a failed unit, whose entry lies at `position` in the failure log.
WARPLOOM_FN void count_failure(batch_slot& slot, u64 position) {
  slot.first_failure.raise_to(~position);
  if (slot.failures.add(1) == 0) slot.count.set_bits(batch_counter::trouble);
}

/// Claims and drops all that is left in a batch's queues. Collective.
WARPLOOM_FN void drop_unclaimed(const grid& gpu, u32 sequence) {
  batch_slot& slot = gpu.slot(sequence);
  const u32 queue = lane_index();
  const u32 placed = queue_counter{slot, queue}.drain();                                      // reads [phase]
  const u32 direct = queue < crew_queues ? queue_counter::of_crews(slot, queue).drain() : 0;  // reads [phase]
  const u32 dropped = warp_sum(placed + direct);
  if (dropped == 0 || lane_index() != 0) return;
  acquire_fence<scope::device>();  // acquires [phase]
  mark_dropped(slot);
  const batch_counter total = count_off(slot, static_cast<i32>(dropped), 0);
  if (total.ended()) end_batch(gpu, sequence, total);
}

}  // namespace warploom::detail
