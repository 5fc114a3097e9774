// Placement in a block that has no grants.
#pragma once

#include <warploom/device/block/arena.cuh>
#include <warploom/device/policy/quotas.hpp>
#include <warploom/device/policy/warpgroups.hpp>
#include <warploom/device/scout/offer.cuh>

namespace warploom::detail {

/// Lane i stands for queue i.
struct queues_as_lanes {
  WARPLOOM_FN u32 sum(u32 value) const { return warp_sum(value); }
  WARPLOOM_FN u32 max(u32 value) const { return warp_max(value); }
};

/// Divides an empty block among the queues, all at once, and returns the leaders. Collective, under the lock.
///
/// Quotas are fractions, so each block takes a sample: lay them end to end, and make a group at every whole step from
/// an offset that depends on the block. Over the grid each queue then gets its quota, to within one group.
WARPLOOM_FN u32 lay_out_block(const grid& gpu, const offer& found, u32 live) {
  constexpr u32 one = 1 << 16;
  const u32 lane = lane_index();
  const u32 blocks = gpu.sizes.blocks;
  u32 queue = lowest_bit(live);
  bool wanted = lane * blocks < shuffle(found.left, queue);
  if (live != bit(queue)) {
    const float step = quotient(one, static_cast<float>(blocks));
    const queues_as_lanes all;
    const float groups = find_quota(gpu.sizes, found.left, found.bounds.traits, all) * one;
    const u32 end = running_sum(found.left != 0 ? static_cast<u32>(larger(groups, step)) + 1 : 0);
    const u32 position = lane * one + static_cast<u32>(static_cast<float>(block_index()) * step);
    queue = 0;
    for (u32 half = queue_count / 2; half != 0; half /= 2) {
      if (shuffle(end, queue + half - 1) <= position) queue += half;
    }
    wanted = position < shuffle(end, queue_count - 1);
  }

  // Lane i now stands for group i. The widest and largest come first, and those that overflow the block are left out.
  const footprint size = shuffle(found.most(), queue);
  // If any group takes warpgroups, so do all that may come before it, and the relay, which is warp 0.
  const u32 slack = any_lane(wanted && takes_warpgroups(size.warps())) ? warpgroup_warps - 1 : 0;
  const u32 span = size.warps() > 2 ? (size.warps() + slack) & ~slack : size.warps();
  const u32 taken = wanted ? size.pages() << 12 | span : 0;
  const u32 before = running_sum(taken) - taken + (block_arena().relay_mask() != 0 ? 1 + slack : 0);
  const u32 leader = before & low_bits(12);
  const u32 first_page = before >> 12;
  const bool has_room =
      wanted && leader + size.warps() <= gpu.sizes.block_warps && first_page + size.pages() <= gpu.sizes.arena_pages;
  const u32 wide = ballot(has_room && size.warps() > 1);
  const u32 barrier = size.warps() > 1 ? first_barrier(gpu.sizes) + rank_in(wide) : no_barrier;
  const bool fits = has_room && barrier != barrier_count;
  if (fits) {
    const slab memory = slab::of(first_page, size.pages());
    block_arena().give(leader, low_bits(size.warps()) << leader, memory, found.tag, queue, barrier);
  }
  return warp_or(fits ? bit(leader) : 0);
}

}  // namespace warploom::detail
