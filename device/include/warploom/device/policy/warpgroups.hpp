// Which warps may make up a placed group, and in which order. A width that is a multiple of four gets whole warpgroups.
//
// The direct path needs none of this, since its groups start at multiples of their width.
#pragma once

#include <warploom/device/base/config.hpp>

namespace warploom::detail {

inline constexpr u32 first_of_each_warpgroup = 0x1111'1111;

WARPLOOM_FN constexpr bool takes_warpgroups(u32 width) { return width % warpgroup_warps == 0; }

/// Those of `warps` whose whole warpgroup is among them.
WARPLOOM_FN constexpr u32 whole_warpgroups(u32 warps) {
  const u32 pairs = warps & warps >> 1;
  return (pairs & pairs >> 2 & first_of_each_warpgroup) * low_bits(warpgroup_warps);
}

/// The warp of rank 0 in a unit of this width. The ranks rise from there, and wrap round at the end of the block. A
/// leader keeps its warp whatever the next unit needs, so in a warpgroup it need not be the first.
WARPLOOM_FN constexpr u32 first_warp_of(u32 leader, u32 width) {
  return takes_warpgroups(width) ? leader & ~(warpgroup_warps - 1) : leader;
}

/// The warps that any group of this width must have, if this is its leader.
WARPLOOM_FN constexpr u32 warps_around(u32 leader, u32 width) {
  return (takes_warpgroups(width) ? low_bits(warpgroup_warps) : 1) << first_warp_of(leader, width);
}

/// Whether a group that was made for one width can run a unit of another.
WARPLOOM_FN constexpr bool group_suits(u32 group_width, u32 unit_width) {
  return (unit_width <= group_width) & (takes_warpgroups(group_width) | !takes_warpgroups(unit_width));
}

/// A block has a warp beside the relay's, and no warp outside a warpgroup if any unit may need one.
constexpr u32 block_warps_for(u32 widest) {
  return widest < warpgroup_warps ? larger(widest, 2U) : static_cast<u32>(align_up(widest, warpgroup_warps));
}

}  // namespace warploom::detail
