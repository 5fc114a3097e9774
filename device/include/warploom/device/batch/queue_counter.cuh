// The counter that a queue's units are claimed from. Scalar, unless a function says otherwise.
//
// A slow warp may claim from a counter that has since passed to a later phase or batch. The tag in the counter tells it
// so, and it runs what it got. That is why a slot can be reused without waiting for anyone.
#pragma once

#include <warploom/device/base/primitives.cuh>
#include <warploom/device/layout/grid.hpp>
#include <warploom/device/policy/shares.hpp>

namespace warploom::detail {

/// What a counter showed: whose it was, and how many units it had left.
struct queue_reading {
  phase_tag tag;
  u32 left;

  /// What it would have shown after `units` more were claimed.
  WARPLOOM_FN queue_reading after(u32 units) const { return {tag, left - smaller(left, units)}; }

  /// What a claim of `units` that got this reading has won, from a queue that ends at `end`.
  WARPLOOM_FN range won(u32 units, u32 end) const { return {end - left, end - left + smaller(left, units)}; }

  /// Whether this claim has won units of a later phase or batch than the one that it meant.
  WARPLOOM_FN bool is_stale(phase_tag meant) const { return left != 0 && tag.bits != meant.bits; }
};

/// How many queues a phase has.
WARPLOOM_FN u32 queues_of(phase_tag tag) { return tag.is(phase::placed) ? queue_count : crew_queues; }

/// Where this lane's queue starts, from where each lane's ends. Collective.
WARPLOOM_FN u32 start_of_queue(u32 end) {
  const u32 end_before = shuffle(end, lane_index() - 1);
  return lane_index() == 0 ? 0 : end_before;
}

/// The units of this lane's queue, from where each lane's ends. A lane beyond the last queue has none, even if it read
/// that queue's end just as the next phase replaced it. Collective.
WARPLOOM_FN u32 units_of_queue(phase_tag tag, u32 end) {
  const u32 start = start_of_queue(end);
  return lane_index() < queues_of(tag) ? end - start : 0;
}

/// The extent of this lane's queue, on the direct path. Collective.
WARPLOOM_FN queue_extent extent_of_queue(u32 units, u32 width) {
  const u32 work = work_of(units, width);
  const u32 end = running_sum(work, crew_queues);
  return {.batch_work = shuffle(end, crew_queues - 1), .work_before = end - work, .units = units, .width = width};
}

class queue_counter {
 public:
  WARPLOOM_FN queue_counter(batch_slot& slot, u32 queue) : state_{slot.queues[queue]} {}

  /// Lanes beyond the last queue get the last.
  WARPLOOM_FN static queue_counter of_crews(batch_slot& slot, u32 queue) {
    return {slot, queue_count + smaller(queue, crew_queues - 1)};
  }

  WARPLOOM_FN static queue_counter of(const grid& gpu, phase_tag tag, u32 queue) {
    batch_slot& slot = gpu.slot(tag.batch());
    return tag.is(phase::placed) ? queue_counter{slot, queue} : of_crews(slot, queue);
  }

  WARPLOOM_FN void set_bounds(queue_bounds bounds) const { state_.bounds.store(same_bits<u64>(bounds)); }
  WARPLOOM_FN queue_bounds bounds() const { return same_bits<queue_bounds>(state_.bounds.load()); }

  WARPLOOM_FN void open(phase_tag tag, u32 units) const { state_.counter.store(u64{units} << 32 | tag.bits); }

  WARPLOOM_FN queue_reading look() const { return decode(state_.counter.load()); }

  /// Takes up to `units`, and returns what the counter showed before.
  WARPLOOM_FN queue_reading claim(u32 units) const { return decode(state_.counter.subtract(u64{units} << 32)); }

  /// Takes all the units that are left, and returns how many. It leaves the device's sort to finish.
  WARPLOOM_FN u32 drain() const {
    const queue_reading seen = look();
    return seen.tag.runs_units() && seen.left != 0 ? claim(seen.left).left : 0;
  }

 private:
  /// The count is signed and lies above the tag. So a claim that finds nothing borrows from nothing, even in a slot
  /// that is still zero.
  WARPLOOM_FN static queue_reading decode(u64 bits) {
    return {{static_cast<u32>(bits)}, static_cast<u32>(larger(static_cast<i32>(bits >> 32), 0))};
  }

  queue_state& state_;
};

/// Where a queue ends, for a stale claim. The units are the claimant's all the same.
WARPLOOM_FN u32 end_of_stale_queue(const grid& gpu, phase_tag claimed, u32 queue) {
  acquire_fence<scope::device>();  // acquires [stale phase]
  return queue_counter::of(gpu, claimed, queue).bounds().end;
}

}  // namespace warploom::detail
