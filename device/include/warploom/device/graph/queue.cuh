// A replay's queue of units that are ready and that no leader has kept, and its count of live units.
//
// A writer takes cells with one atomic. Readers hold no place in the queue, so they may come and go, and each has a
// column of it, so they seldom meet. Collective, unless a function says otherwise.
#pragma once

#include <warploom/device/batch/gate.cuh>
#include <warploom/device/graph/replay.cuh>

namespace warploom::detail {

/// Queues the unit of each lane in `lanes`. The caller has acquired what their predecessors wrote. With `ends_own`, its
/// own unit is no longer live.
WARPLOOM_FN void queue_units(const graph_work& graph, u32 lanes, link unit, bool ends_own) {
  const graph_state state = graph.of.state();
  const u64 change = graph_flow::of_queued(count_bits(lanes)).bits - (ends_own ? 1 : 0);
  converge_warp();
  const graph_flow before{lane_index() == 0 ? state.counters().flow.add(change) : 0};
  converge_warp();
  release_fence<scope::device>();
  const u32 cell = shuffle(before.tail(), 0) + rank_in(lanes);
  if (has_bit(lanes, lane_index())) state.cells()[cell].store(unit.bits);  // publishes [ready unit]
}

/// For units that start without having been queued. Scalar.
WARPLOOM_FN void add_live_units(const graph_work& graph, u32 units) {
  graph.of.state().counters().flow.post_add(units);
}

/// With the last, nothing can become ready again: the units that are left descend from one that failed or was dropped.
/// Scalar.
WARPLOOM_FN void end_live_units(const grid& gpu, const graph_work& graph, u32 units) {
  release_fence<scope::device>();
  const graph_flow before{graph.of.state().counters().flow.subtract(units)};  // publishes [live], reads [live]
  if (before.live() != units) return;
  acquire_fence<scope::device>();  // acquires [live]
  close_gate(gpu, graph.job.sequence);
}

/// The cells of one column, from its head up to `end`. The same in all lanes.
struct column_cells {
  device_word<u32>* head;
  u32 first;
  u32 end;
  u32 step;

  /// Lane i gets the i-th of them, or zero.
  WARPLOOM_FN link peek(const graph_work& graph) const {
    const u32 at = first + lane_index() * step;
    return {at < end ? graph.of.state().cells()[at].load() : 0};  // reads [ready unit], reads [dropped unit]
  }

  /// Returns what the head was. If that is `first`, so many `units` are now the caller's.
  WARPLOOM_FN u32 claim(u32 units) const {
    return on_first_lane([&] { return head->compare_exchange(first, first + units * step); });
  }
};

/// How many lanes in a row, from the first, have a unit. A cell is taken some time before it is written.
WARPLOOM_FN u32 count_written(link unit) {
  const u32 blank = ballot(unit.bits == 0);
  return blank != 0 ? lowest_bit(blank) : warp_size;
}

}  // namespace warploom::detail
