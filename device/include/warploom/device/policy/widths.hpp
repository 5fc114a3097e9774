// From a demand to a width and a slab size.
#pragma once

#include <warploom/device/layout/geometry.hpp>

namespace warploom::detail {

/// The widths of the `auto_warps` units in a batch of `count`.
///
/// A unit gets the power of two whose warps own enough for it, at 1.75 KB each. That leaves half of an SM's memory to
/// the L1 cache, and gives all warps about as much to do. A batch too small to fill the GPU widens its units further,
/// while each warp is left enough data to be worth a barrier. In a very small one the largest units set the time,
/// so they are widened too.
class automatic_widths {
 public:
  WARPLOOM_FN automatic_widths(const geometry& limits, u32 count)
      : bytes_a_warp_{smaller(larger(limits.part_pages() * page_bytes, 3 * guard_bytes) - 2 * guard_bytes, 1792U)},
        widest_{bit(highest_bit(limits.max_warps))},
        widened_{smaller(bit(highest_bit(limits.resident_warps() / count | 1)), widest_)},
        doubling_{widened_ >= 8 ? 2U : 1U} {}

  /// It has no branch or division, so that the host's loop over a batch is vectorised.
  WARPLOOM_FN u32 operator()(u32 bytes) const {
    constexpr u32 least_bytes_a_warp = 512;
    const u32 needed = smaller(warps_for(bytes, bytes_a_warp_), widest_);
    const u32 most = larger(widened_, smaller(needed * doubling_, widest_));
    return larger(needed, smaller(warps_for(bytes, least_bytes_a_warp), most));
  }

  /// The most that a warp gets of any unit of up to `bytes`.
  WARPLOOM_FN u32 most_a_warp(u32 bytes) const {
    return larger(smaller(bytes, bytes_a_warp_), divide_up(bytes, widest_));
  }

 private:
  /// Rounds `bytes / each` up to a power of two, by way of a float's exponent.
  WARPLOOM_FN static u32 warps_for(u32 bytes, u32 each) {
    constexpr i32 mantissa = (1 << 23) - 1;
    const float warps = (static_cast<float>(static_cast<i32>(bytes)) - 0.5F) * (1 / static_cast<float>(each));
    const i32 rounded = (larger(same_bits<i32>(warps), same_bits<i32>(1.0F)) + mantissa) & ~mantissa;
    return static_cast<u32>(static_cast<i32>(same_bits<float>(rounded)));
  }

  u32 bytes_a_warp_;
  u32 widest_;
  u32 widened_;
  u32 doubling_;
};

WARPLOOM_FN need resolve(const geometry& limits, const demand& asked, u32 count) {
  const auto bytes = static_cast<u32>(smaller<std::size_t>(asked.shared_bytes, impossible_bytes));
  u32 warps = asked.warps;
  if (warps == 1) return {bytes, cost_code(asked.cost), 1};
  if (warps == static_cast<u32>(auto_warps)) warps = automatic_widths{limits, count}(bytes);
  if (warps == 0 || warps > limits.max_warps) return {impossible_bytes, 0, 1};
  return {bytes, cost_code(asked.cost), static_cast<u16>(warps)};
}

/// A unit that spills counts as a whole arena. That starts it early, and bounds how many hold the spill pool at once.
WARPLOOM_FN u32 slab_pages(const geometry& sizes, u32 bytes) {
  return smaller(divide_up(bytes + 2 * sizes.guard, page_bytes), sizes.arena_pages);
}

/// The arena in which each warp owns `bytes_a_warp`. If that is within the limits, the warps run out before the memory.
WARPLOOM_FN u32 arena_pages_for(const geometry& limits, u32 bytes_a_warp) {
  return divide_up(bytes_a_warp, page_bytes) * limits.block_warps;
}

/// The queue of a unit on the direct path, in a batch whose widths differ.
WARPLOOM_FN u32 crew_queue_of(u32 warps) { return highest_bit(most_warps) - highest_bit(2 * warps - 1); }

}  // namespace warploom::detail
