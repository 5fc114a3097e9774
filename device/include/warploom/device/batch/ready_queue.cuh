// The ready queue: the one queue that all blocks and batches share. It holds spawned work that a warp has given away,
// and batches of one unit that could not go straight to a warp. Scalar, unless a function says otherwise.
#pragma once

#include <warploom/device/base/copies.cuh>
#include <warploom/device/base/primitives.cuh>
#include <warploom/device/layout/grid.hpp>

namespace warploom::detail {

WARPLOOM_FN device_word<u32>& available_items(const grid& gpu) {
  return gpu.control->signals.polled[grid_signals::available];
}

WARPLOOM_FN i32 ready_items(const grid& gpu) { return static_cast<i32>(available_items(gpu).load()); }

/// The queue is sized for its limit plus all that can be added between a check and its effect. So a writer never waits
/// for a place that no reader has spoken for.
WARPLOOM_FN bool ready_queue_has_room(const grid& gpu) { return ready_items(gpu) < static_cast<i32>(gpu.ready_limit); }

/// Takes the next `count` places to write, and returns the first.
WARPLOOM_FN u32 reserve_ready(const grid& gpu, u32 count) {
  const u32 first = gpu.ready->tail.add(count);
  available_items(gpu).add(count);
  return first;
}

/// Takes up to `asked` places to read.
WARPLOOM_FN range speak_for_ready(const grid& gpu, u32 asked) {
  const auto available = static_cast<i32>(available_items(gpu).subtract(asked));
  const u32 won = smaller(static_cast<u32>(larger(available, 0)), asked);
  if (won != asked) available_items(gpu).add(asked - won);
  const u32 first = won != 0 ? gpu.ready->head.add(won) : 0;
  return {first, first + won};
}

WARPLOOM_FN void write_ready(const grid& gpu, u32 position, item ready) {
  ready_cell& cell = gpu.ready_cells[position & gpu.ready_mask];
  const u32 lap = position & ~gpu.ready_mask;
  while (cell.turn.load() != lap) keep_spinning();
  put<4>(&cell.held, ready);
  release_fence<scope::device>();
  cell.turn.store(lap + 1);  // publishes [item]
}

WARPLOOM_FN item read_ready(const grid& gpu, u32 position) {
  ready_cell& cell = gpu.ready_cells[position & gpu.ready_mask];
  const u32 lap = position & ~gpu.ready_mask;
  while (cell.turn.load() != lap + 1) keep_spinning();  // reads [item]
  acquire_fence<scope::device>();                       // acquires [item]
  const item ready = fetch<item>(&cell.held);
  release_fence<scope::device>();
  cell.turn.store(lap + gpu.ready_mask + 1);  // publishes [free cell]
  return ready;
}

/// Waits until no other grid uses the queue and the stacks. One that does has a block on an SM, so the wait ends.
WARPLOOM_FN void borrow_ready_queue(const grid& gpu) {
  while (gpu.ready->borrowed.compare_exchange(0, 1) != 0) nap(1000);  // reads [ready queue]
  acquire_fence<scope::device>();                                     // acquires [ready queue]
}

/// The grid's batch has ended, so the queue and the stacks are empty.
WARPLOOM_FN void return_ready_queue(const grid& gpu) {
  release_fence<scope::device>();
  gpu.ready->borrowed.store(0);  // publishes [ready queue]
}

/// Adds the item of each lane in `lanes`. Collective.
WARPLOOM_FN void share_items(const grid& gpu, u32 lanes, item ready) {
  const u32 first = on_first_lane([&] { return reserve_ready(gpu, count_bits(lanes)); });
  if (has_bit(lanes, lane_index())) write_ready(gpu, first + rank_in(lanes), ready);
  converge_warp();
}

}  // namespace warploom::detail
