// What each scout of a block leaves to the next.
#pragma once

#include <warploom/device/base/primitives.cuh>
#include <warploom/device/layout/block_map.hpp>
#include <warploom/device/layout/slot.hpp>

namespace warploom::detail {

/// Times are the low half of the clock.
struct scout_state {
  phase_tag view_posted;  ///< the board entry that the block takes its work from
  phase_tag view;         ///< the phase which that batch has reached
  phase_tag stranded;     ///< the phase of a crew that has units and still lacks the warps for them, or zero
  u32 patient_since;      ///< when it began to wait for more idle warps, with the lowest bit set; or zero
  u32 progress_at;        ///< when it last counted the progress of crews
  u32 ticket;             ///< for its next piece, if it has one
  u16 arrival;            ///< how many blocks of this launch came before this one
  u16 watches;            ///< counts the times that it has turned to a graph
  u8 stranded_keeper;
  bool hungry;
  bool has_ticket;
  u32 spent[warp_size];  ///< board entries that have nothing left to claim
};

WARPLOOM_FN scout_state& scout_memory() { return block_map::scout::as<scout_state>(shared_base()); }

}  // namespace warploom::detail
