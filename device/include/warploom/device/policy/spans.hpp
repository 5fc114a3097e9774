// The span of a graph's unit: the neighbouring warps that it takes, with their parts of the arena.
//
// One mask then says what a block has free, and a unit gets warps, memory and a barrier with a few instructions.
#pragma once

#include <warploom/device/layout/geometry.hpp>
#include <warploom/device/policy/quotas.hpp>
#include <warploom/device/policy/warpgroups.hpp>

namespace warploom::detail {

/// Its own warps, or as many as hold its memory. A whole block has the whole arena.
WARPLOOM_FN u32 span_of(const geometry& sizes, u32 part_pages, footprint size) {
  // In checked mode a group has the barrier of its second pair: see `first_barrier`.
  const u32 warps = sizes.guard != 0 && size.warps() > 1 ? larger(size.warps(), 4U) : size.warps();
  const float parts = quotient(static_cast<float>(size.pages()) - 0.5F, static_cast<float>(part_pages) + 1e-4F);
  const auto holding = static_cast<u32>(smaller(parts + 1, float{most_warps}));
  return smaller(larger(warps, size.pages() != 0 ? holding : 0), sizes.block_warps);
}

/// Where a span of some length can lie. It starts at a multiple of the largest power of two within it, which gives it
/// whole warpgroups and a barrier to itself, and keeps large holes whole.
///
/// A unit waits for this, so it has no branch, and all that needs only the length is done first.
class span_finder {
 public:
  WARPLOOM_FN explicit span_finder(u32 span) : span_{span} {
    for (u32 step = most_warps / 2; step != 0; step /= 2) starts_ |= span < 2 * step ? starts_ << step : 0;
  }

  /// The bit of its first warp among those that are `free`, or zero. It is among the `favoured` if it can be.
  WARPLOOM_FN u32 first_of(u32 free, u32 favoured) const {
    for (u32 covered = 1; covered < most_warps; covered *= 2)
      free &= free >> (smaller(span_, 2 * covered) - smaller(span_, covered));
    const u32 anywhere = free & starts_;
    const u32 choices = (anywhere & favoured) != 0 ? anywhere & favoured : anywhere;
    return choices & (0 - choices);
  }

  WARPLOOM_FN u32 warps_from(u32 first) const { return first * low_bits(span_); }

 private:
  u32 span_;
  u32 starts_ = 1;
};

/// Small spans go beside the scout, which breaks its half of the block anyway.
WARPLOOM_FN u32 half_around(u32 warp, u32 block_warps) {
  const u32 lower = low_bits(block_warps / 2);
  return warp < block_warps / 2 ? lower : ~lower;
}

}  // namespace warploom::detail
