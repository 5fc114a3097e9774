// How a scout starts the units that it finds in a graph's queue, and sends the block's warps back. All collective.
#pragma once

#include <warploom/device/graph/queue.cuh>
#include <warploom/device/graph/standby.cuh>

namespace warploom::detail {

/// Has all idle warps stand by, but for the scout and the relay. If the first of these units needs those too, and may
/// have them, returns a span for it. `others` says that other blocks have started.
WARPLOOM_FN allotment call_up_warps(const grid& gpu, const graph_work& graph, const candidates& units, bool others) {
  const arena_lock lock;
  const u32 relay = warp_or(block_arena().relay_mask());
  const u32 idle = idle_leaders(gpu, true);
  if (const u32 recruits = idle & ~relay & ~bit(warp_index()); recruits != 0) {
    enlist_warps(gpu, graph, recruits);
    give_back_warps(graph.of.tag, recruits);
  }
  const u32 span = shuffle(units.span(), 0);
  const bool takes_scout = span * 4 > gpu.sizes.block_warps;
  const bool takes_relay = !others && relay != 0 && 2 * span > gpu.sizes.block_warps;
  const u32 lent = idle & ((takes_scout ? bit(warp_index()) : 0) | (takes_relay ? relay : 0));
  const standby seen = standby::read();
  allotment made = units.allot(seen.free | lent, bit(0), true);
  if ((made.warps & lent) == 0 || !seen.replace({seen.free & ~made.warps, seen.tag})) return {};
  enlist_warps(gpu, graph, made.warps & lent);
  if ((made.warps & relay) != 0 && made.own.span != 0) made.own.bits |= summons::borrows_relay;
  return made;
}

/// Spans for as many of the units of `lanes` as the block has room for, which are taken from its free warps.
WARPLOOM_FN allotment take_spans(const grid& gpu, const graph_work& graph, u32 lanes, link unit, bool others) {
  const candidates units{gpu, unit};
  for (bool has_called = false;;) {
    const standby seen = standby::read();
    const allotment made = units.allot(seen.free, lanes, true);
    if (made.lanes != 0) {
      if (seen.replace({seen.free & ~made.warps, seen.tag})) return made;
    } else if (has_called) {
      return {};
    } else if (const allotment large = call_up_warps(gpu, graph, units, others); large.lanes != 0) {
      return large;
    } else {
      has_called = true;
    }
  }
}

/// Starts some of the units that it has seen in a column's cells. They get their spans before they are claimed, since a
/// unit cannot go back. Returns the column's head afterwards, as far as is known.
WARPLOOM_FN u32 start_units(const grid& gpu, const graph_work& graph, const column_cells& cells, link unit,
                            bool others) {
  const allotment made = take_spans(gpu, graph, low_bits(count_written(unit)), unit, others);
  if (made.lanes == 0) return cells.first;
  if (has_bit(made.lanes, lane_index())) {
    acquire_fence<scope::device>();  // acquires [ready unit]
    graph.prefetch_entry(unit);
  }
  const u32 units = count_bits(made.lanes);
  const u32 head = cells.claim(units);
  if (head == cells.first) {
    summon(made.own);
    return head + units * cells.step;
  }
  // Another block was quicker.
  const u32 lent = made.warps & warp_or(block_arena().relay_mask() | bit(warp_index()));
  if (lent != 0) dismiss_warps(lent);
  give_back_warps(graph.of.tag, made.warps & ~lent);
  return head;
}

/// No warp stands by afterwards. Those that were free are idle, and the rest will be when their units have ended.
WARPLOOM_FN void stand_down() {
  standby seen = standby::read();
  while (!seen.replace({})) seen = standby::read();
  if (seen.free == 0) return;
  const arena_lock lock;  // or one of them might be granted again before it is seen to have left
  dismiss_warps(seen.free);
  const u32 leaving = seen.free & ~bit(warp_index());  // the scout may have lent its part to a unit that has ended
  const block_word<u32>& members = block_arena().grant_of(lane_index()).members;
  while (any_lane(has_bit(leaving, lane_index()) && members.load() != 0)) keep_spinning();
}

}  // namespace warploom::detail
