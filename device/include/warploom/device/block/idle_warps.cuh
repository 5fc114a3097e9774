// The warps that can start work with their own parts of the arena.
#pragma once

#include <warploom/device/block/arena.cuh>

namespace warploom::detail {

/// Those that are idle, and whose part and barrier no placed group holds. The relay is among them. Lane i stands for
/// warp i. Collective, under the lock.
WARPLOOM_FN u32 idle_warps(const grid& gpu, bool needs_memory) {
  const grant& own = block_arena().grant_of(lane_index());
  u32 taken = block_arena().acquire_members(lane_index());
  if (taken != 0 && !own.tag.goes_by_parts()) {
    if (own.barrier != no_barrier) taken |= 3U << 2 * own.barrier;
    if (needs_memory && own.memory.pages() != 0) {
      const u32 first = own.memory.first_page() * page_bytes;
      const u32 end = first + own.memory.pages() * page_bytes;
      taken |= low_bits(divide_up(end, gpu.part_bytes)) & ~low_bits(first / gpu.part_bytes);
    }
  }
  return low_bits(gpu.sizes.block_warps) & ~warp_or(taken);
}

/// Those of them that can lead, or none while a warp waits for a grant. Collective, under the lock.
WARPLOOM_FN u32 idle_leaders(const grid& gpu, bool needs_memory) {
  const u32 idle = idle_warps(gpu, needs_memory);
  const u32 keepers = block_arena().keepers();
  const u32 busy = warp_or(block_arena().request_of(lane_index()) != 0 ? all_lanes : keepers);
  return idle & ~busy;
}

}  // namespace warploom::detail
