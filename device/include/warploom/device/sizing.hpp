// The binning policy: from a demand to a width, a slab size and a place in the queues. Host and device both bin with
// it.
#pragma once

#include <cstring>

#include <warploom/device/demand.hpp>

namespace warploom::detail {

/// Slabs are whole pages. A page spans the banks once, so a slab's bank pattern does not depend on where it lies.
inline constexpr u32 page_bytes = 128;

/// Checked mode puts this much before and after each unit's bytes.
inline constexpr u32 guard_bytes = page_bytes;

/// Marks a demand that is beyond every limit.
inline constexpr u32 impossible_bytes = (1U << 31) - 1;

/// The geometry that binning and placement work from.
struct sizing {
  u32 blocks;
  u32 block_warps;
  u32 max_warps;         ///< the widest unit
  u32 arena_pages;       ///< at most `most_arena_pages`
  u32 max_shared_bytes;  ///< the largest unit that fits the arena
  u32 guard;             ///< `guard_bytes` in checked mode, else zero

  WARPLOOM_FN u32 resident_warps() const { return blocks * block_warps; }
};

/// A demand as the queues see it: its width settled, its cost cut to the top half of a float.
struct alignas(8) need {
  u32 bytes;
  u16 cost;
  u16 warps;
};

/// The width of an `auto_warps` unit in a batch of `count`. A unit gets as large a share of the block's warps as it
/// takes of the arena, which keeps the SM full. A batch too small to fill the GPU widens its units further, while each
/// warp is left enough data to be worth a barrier.
WARPLOOM_FN u32 automatic_width(const sizing& sizes, u32 bytes, u32 count) {
  constexpr u32 least_bytes_a_warp = 1024;
  const u32 share = smaller(bytes, sizes.max_shared_bytes) * sizes.block_warps / sizes.max_shared_bytes;
  const u32 spare = smaller(sizes.resident_warps() / count, bytes / least_bytes_a_warp);
  return bit(highest_bit(smaller(larger(larger(share + share / 2, spare), 1U), sizes.max_warps)));
}

WARPLOOM_FN u16 cost_code(float cost) {
  u32 bits = 0;
  std::memcpy(&bits, &cost, sizeof bits);
  return cost > 0 ? static_cast<u16>(bits >> 16) : u16{0};
}

WARPLOOM_FN need resolve(const sizing& sizes, const demand& asked, u32 count) {
  const auto bytes = static_cast<u32>(smaller<std::size_t>(asked.shared_bytes, impossible_bytes));
  u32 warps = asked.warps;
  if (warps == 1) return {bytes, cost_code(asked.cost), 1};
  if (warps == static_cast<u32>(auto_warps)) warps = automatic_width(sizes, bytes, count);
  if (warps == 0 || warps > sizes.max_warps) return {impossible_bytes, 0, 1};
  return {bytes, cost_code(asked.cost), static_cast<u16>(warps)};
}

// Page counts fall into 128 size classes, like a float with four bits of mantissa: exact up to 32, then 3% to 6% apart.
inline constexpr u32 size_classes = 128;
inline constexpr u32 most_arena_pages = 31 << 6;

WARPLOOM_FN u32 size_class(u32 pages) {
  const u32 shift = highest_bit(pages | 16) - 4;
  return shift * 16 + ((pages + bit(shift) - 1) >> shift);
}

WARPLOOM_FN u32 class_pages(const sizing& sizes, u32 size) {
  return smaller(size < 32 ? size : (size % 16 + 16) << (size / 16 - 1), sizes.arena_pages);
}

/// A unit that spills counts as a whole arena. That starts it early, and bounds how many hold the spill pool at once.
WARPLOOM_FN u32 class_of(const sizing& sizes, u32 bytes) {
  return size_class(smaller(divide_up(bytes + 2 * sizes.guard, page_bytes), sizes.arena_pages));
}

WARPLOOM_FN u32 slab_pages(const sizing& sizes, u32 bytes) { return class_pages(sizes, class_of(sizes, bytes)); }

// A batch has one queue for each form of unit and tier of cost. Each is sorted by falling size class, so the next claim
// always fits the slab that a warp already holds. Forms 0 to 4 are units of up to 32, 16, 8, 4 and 2 warps. Forms 5 to
// 7 are large, medium and small units of one warp. Tier 0 is within half of the top cost, tier 1 within a quarter...
inline constexpr u32 cost_tiers = 4;
inline constexpr u32 queue_count = 8 * cost_tiers;
inline constexpr u32 first_small_queue = 7 * cost_tiers;
inline constexpr u32 sort_keys = queue_count * size_classes;
static_assert(queue_count == warp_size, "one lane stands for each queue");

WARPLOOM_FN u32 sort_key(const sizing& sizes, need unit, u16 top_cost) {
  const u32 size = class_of(sizes, unit.bytes);
  const u32 pages = class_pages(sizes, size);
  const u32 one_warp_form = 5U + (pages * 11 <= sizes.arena_pages) + (pages * 54 <= sizes.arena_pages);
  const u32 form = unit.warps == 1 ? one_warp_form : 4 - highest_bit(unit.warps - 1U);
  const u32 tier = smaller<u32>((top_cost - smaller(unit.cost, top_cost)) >> 7, cost_tiers - 1);
  return (form * cost_tiers + tier) * size_classes + (size_classes - 1 - size);
}

/// Pages and warps, packed so that among equal widths the smaller slab is the smaller number.
struct shape {
  u32 bits;

  WARPLOOM_FN static shape of(u32 pages, u32 warps) { return {pages << 6 | warps}; }
  WARPLOOM_FN u32 pages() const { return bits >> 6; }
  WARPLOOM_FN u32 warps() const { return bits & 63; }
};

/// What every unit of a queue fits in, given the queue's first key and the widest unit of the batch.
WARPLOOM_FN shape queue_shape(const sizing& sizes, u32 first_key, u32 widest) {
  const u32 form = first_key / size_classes / cost_tiers;
  return shape::of(class_pages(sizes, size_classes - 1 - first_key % size_classes),
                   form < 5 ? smaller(most_warps >> form, larger(widest, (most_warps >> form) / 2 + 1)) : 1);
}

/// Whether a full block of a batch's largest unit fits, so that its order in memory does not matter.
WARPLOOM_FN bool always_fits(const sizing& sizes, need most) {
  return most.warps == 1 && slab_pages(sizes, most.bytes) * sizes.block_warps <= sizes.arena_pages;
}

}  // namespace warploom::detail
