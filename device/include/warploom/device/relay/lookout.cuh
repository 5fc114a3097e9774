// The lookout: what is left of the relay under a `piece_launch`. It waits for the blocks' reports, and ends the batch.
//
// Its block is the last, and the hardware starts blocks in order. So it never keeps one that it waits for off the GPU.
#pragma once

#include <warploom/device/batch/piece_launch.cuh>
#include <warploom/device/batch/slot.cuh>
#include <warploom/device/policy/pacing.hpp>
#include <warploom/device/relay/inquiries.cuh>

namespace warploom::detail {

/// Collective.
WARPLOOM_FN void keep_lookout(const piece_launch& job) {
  batch_slot& slot = job.slot(job.sequence);
  const u32 place = job.sequence & job.slot_mask;
  u32 polled_at = shuffle(static_cast<u32>(nanoseconds()), 0);
  batch_counter total{};
  for (;; keep_spinning()) {
    total = {shuffle(slot.count.load(), 0)};  // reads [block]
    if (total.reports() == job.reports) break;
    // A trip to the host would hold up the end, so a short batch has none.
    const u32 now = shuffle(static_cast<u32>(nanoseconds()), 0);
    if (!check_is_due(2 * job.slice_ns, now, polled_at)) continue;
    polled_at = now;
    on_first_lane([&] {
      job.host.report->started.store(job.launch);
      if (job.host.cancelled[place].load() == cancel_mark(job.sequence)) mark_cancelled(slot, job.sequence);
      show_progress(job, job.sequence, total);
    });
    answer_inquiry(job);
  }
  acquire_fence<scope::device>();  // acquires [block]
  if (job.is_last && lane_index() == 0) end_launch(job, total);
}

}  // namespace warploom::detail
