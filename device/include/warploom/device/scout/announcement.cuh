// How the scout asks for warps back. Lane i stands for warp i. All collective.
#pragma once

#include <warploom/device/block/crew.cuh>
#include <warploom/device/block/scout_signals.cuh>
#include <warploom/device/scout/offer.cuh>

namespace warploom::detail {

/// Asks all who claim from another phase than `kept`, or run spawned work, to make way.
WARPLOOM_FN decision make_way_for(phase_tag kept) {
  const grant& own = block_arena().grant_of(lane_index());
  const bool claims = own.members.load() != 0 && own.queue != no_queue && own.tag.bits != kept.bits;
  return {.recall = ballot(claims), .signals = scout_signal::high_priority};
}

/// Tells the block what has been decided. A leader reads that before its next claim, and a crew is closed as a whole.
/// Under the lock, so that the state of a crew that has just ended is still in place.
WARPLOOM_FN void announce(const decision& made) {
  const grant& own = block_arena().grant_of(lane_index());
  const u32 granted = ballot(own.members.load() != 0);
  const u32 running = granted & ~(made.claiming | made.popping | made.served);
  if (has_bit(running & made.recall, lane_index()) && own.tag.goes_by_parts()) crew_of(own.keeper).close();
  if (lane_index() == 0) block_signals().announce(made.recall, made.signals, running != 0);
}

}  // namespace warploom::detail
