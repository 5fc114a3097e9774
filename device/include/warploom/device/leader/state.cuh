// What only a warp itself writes, as it leads or waits to.
#pragma once

#include <warploom/device/batch/queue_counter.cuh>
#include <warploom/device/block/arena.cuh>
#include <warploom/device/layout/block_map.hpp>

namespace warploom::detail {

/// Why a leader stopped running units, if it matters.
enum class pause : u8 {
  none,
  misfit,       ///< the next unit needs another grant
  refused,      ///< the next unit is beyond every limit
  after_unit,   ///< the last unit failed or spilled, or its work has hooks
  stale_claim,  ///< its claim has won units of a later phase or batch
};

/// Written by lane 0.
struct leader_state {
  pause paused;
  bool leading : 1;
  bool relayed : 1;  ///< the relay has had its turn since it last helped with a unit
  bool placed : 1;   ///< its last work was not in a crew or a piece
};

WARPLOOM_FN leader_state& own_state() { return warp_map::leader::as<leader_state>(shared_base(), warp_index()); }

/// When this warp's unit started, if it has hooks: the low half of the clock.
WARPLOOM_FN u32& own_start_time() { return warp_map::started_at::as<u32>(shared_base(), warp_index()); }

/// What the counter showed, while the warp is paused for a stale claim.
WARPLOOM_FN queue_reading& own_stale_claim() {
  return warp_map::stale_claim::as<queue_reading>(shared_base(), warp_index());
}

/// Gives back the group, the slab and the barrier. Scalar.
WARPLOOM_FN void stop_leading() {
  own_state().leading = false;
  block_arena().release();
}

/// The same, for a leader that keeps its claim and waits in line for another grant. Scalar.
WARPLOOM_FN void wait_for_grant(footprint wanted) {
  own_state().leading = false;
  block_arena().release_and_request(wanted);
}

}  // namespace warploom::detail
