// The grid's geometry, and the measures of a unit within it.
#pragma once

#include <warploom/device/layout/demand.hpp>

namespace warploom::detail {

/// Slabs are whole pages. A page spans the banks once, so a slab's bank pattern does not depend on where it lies.
inline constexpr u32 page_bytes = 128;

/// Checked mode puts this much before and after each unit's bytes.
inline constexpr u32 guard_bytes = page_bytes;

/// Marks a demand that is beyond every limit.
inline constexpr u32 impossible_bytes = (1U << 31) - 1;

/// What binning and placement work from.
struct geometry {
  u32 blocks;
  u32 block_warps;
  u32 max_warps;          ///< the widest unit
  u32 arena_pages;        ///< fewer than `most_arena_pages`
  u32 max_shared_bytes;   ///< the largest unit that fits the arena
  u32 guard;              ///< `guard_bytes` in checked mode, else zero
  u32 pinned = 0;         ///< nonzero if `options::arena_bytes` has set the arena
  u32 always_places = 0;  ///< nonzero in checked mode, or if a test has closed the direct path

  WARPLOOM_FN u32 resident_warps() const { return blocks * block_warps; }
  /// What each warp owns of the arena, on the direct path.
  WARPLOOM_FN u32 part_pages() const { return arena_pages / block_warps; }
};

/// A demand as the queues see it: its width settled, its cost cut to the top half of a float.
struct alignas(8) need {
  u32 bytes;
  u16 cost;
  u16 warps;
};

WARPLOOM_FN u16 cost_code(float cost) { return static_cast<u16>(larger(same_bits<i32>(cost), 0) >> 16); }
WARPLOOM_FN float cost_of(u32 code) { return same_bits<float>(code << 16); }

inline constexpr u32 most_arena_pages = 2047;

/// How a batch is to run, once all its units are known.
struct route {
  bool direct = false;    ///< by crews, and otherwise by placement
  bool sorted = false;    ///< into queues, the costliest first
  bool by_width = false;  ///< its units differ in width
  u32 arena_pages = 0;    ///< the least that it can run in at full speed
};

/// The pages and warps of a grant.
struct footprint {
  static constexpr u32 width = 17;
  u32 bits;

  WARPLOOM_FN static footprint of(u32 pages, u32 warps) { return {pages << 6 | warps}; }
  WARPLOOM_FN u32 pages() const { return bits >> 6; }
  WARPLOOM_FN u32 warps() const { return bits & 63; }
};

}  // namespace warploom::detail
