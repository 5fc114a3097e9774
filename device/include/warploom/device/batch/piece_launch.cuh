// A batch's slot under a `piece_launch`. Nothing prepares it: it starts at zero, and the batch's end leaves it so.
// All scalar.
#pragma once

#include <warploom/device/batch/completion.cuh>
#include <warploom/device/layout/piece.hpp>

namespace warploom::detail {

/// What the batch's `counter` shows, which may be above its bound. All blocks agree on it, even if a unit changes it.
WARPLOOM_FN u32 agree_on_count(const piece_launch& job) {
  const u64 own = u64{1} << 32 | job.counter.word->load();
  const u64 earlier = job.slot(job.sequence).agreed_count.compare_exchange(0, own);
  return static_cast<u32>(earlier != 0 ? earlier : own);
}

/// The same, once a block has called that.
WARPLOOM_FN u32 agreed_count(const piece_launch& job) {
  return static_cast<u32>(job.slot(job.sequence).agreed_count.load());
}

/// Returns a place in the list of entries for the second kernel.
WARPLOOM_FN u32 leave_over(const piece_launch& job) { return job.slot(job.sequence).left_over.add(1); }

/// The block's last access to global memory.
WARPLOOM_FN void report_block(const piece_launch& job, u32 finished) {
  release_fence<scope::device>();
  job.slot(job.sequence).count.add(finished * batch_counter::one_finished + 1);  // publishes [block]
}

/// The kernel's last access to any memory, which the host may then free.
WARPLOOM_FN void end_launch(const piece_launch& job, batch_counter total) {
  batch_slot& slot = job.slot(job.sequence);
  if (job.counter.word != nullptr) {
    const u32 count = agreed_count(job);
    job.host.troubles[job.sequence & job.slot_mask].count.store(count);
    slot.agreed_count.store(0);
    if (count > job.counter.bound) total.bits |= batch_counter::trouble;
  }
  if (total.troubled()) {
    report_trouble(job, job.sequence, total);
    slot.first_failure.store(0);
    slot.failures.store(0);
    slot.dropped.store(0);
  }
  if (job.is_second) slot.left_over.store(0);
  slot.count.store(0);
  const outcome result = outcome::of(job.sequence, total.troubled());
  release_fence<scope::system>();
  job.host.outcomes[job.sequence & job.slot_mask].store(result.bits);  // publishes [launch outcome]
}

}  // namespace warploom::detail
