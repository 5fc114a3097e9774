// The short cuts for a batch of one unit, which never opens its queues. All collective.
//
// It goes straight to a warp of the relay's block, if it is the only such batch to start in this turn, that block is
// idle, and the unit leaves the relay its warp. That warp then also runs the chain of ordered one-unit batches behind
// it. Otherwise the batch takes the ready queue. Both need placement, so the dense worker has neither.
#pragma once

#include <warploom/device/batch/ready_queue.cuh>
#include <warploom/device/block/arena.cuh>
#include <warploom/device/block/assignment.cuh>
#include <warploom/device/block/mailboxes.cuh>
#include <warploom/device/block/scout_signals.cuh>
#include <warploom/device/policy/warpgroups.hpp>
#include <warploom/device/policy/widths.hpp>

namespace warploom::detail {

/// Whether a batch takes these short cuts. Any other goes on the board. Scalar.
WARPLOOM_FN bool is_single(const batch_header& header) {
  return header.count == 1 && !binned_on_device(header.form) && !header.has(batch_flag::high_priority);
}

/// Whether a batch can be part of a chain: it waits only for the one before it, and ends with its unit. Scalar.
WARPLOOM_FN bool can_chain(const batch_header& header) {
  constexpr u32 in_line = batch_flag::ordered | batch_flag::self_contained;
  return is_single(header) && (header.flags & in_line) == in_line && header.after_count == 0;
}

/// Gives the batch of lane `giver` to a warp of this block, unless the block is busy or the unit too wide.
WARPLOOM_FN bool hand_over(const grid& gpu, u32 giver, u32 sequence, const batch_header& header, u32 chain) {
  arena& space = block_arena();
  const bool gives = lane_index() == giver;
  const u32 warps = header.most.warps;
  const arena_lock lock;
  const bool leads = space.acquire_members(lane_index()) != 0;
  const bool waits = space.request_of(lane_index()) != 0 || space.keepers() != 0;
  if (any_lane(leads | waits | (gives && warps >= gpu.sizes.block_warps))) return false;
  if (gives) {
    // The relay is warp 0, and this unit or a later one may need its leader's warpgroup. The scout would be slow to
    // read its mail.
    const u32 room = gpu.sizes.block_warps - warps;
    const u32 first = room >= warpgroup_warps ? warpgroup_warps + (room > warpgroup_warps ? 1 : 0) : 1;
    const u32 leader = block_signals().scout_warp() == first && first < room ? first + 1 : first;
    const u32 members = low_bits(warps) << first_warp_of(leader, warps);
    const u32 pages = slab_pages(gpu.sizes, header.most.bytes);
    space.give(leader, members, slab::of(0, pages), {}, no_queue, warps > 1 ? first_barrier(gpu.sizes) : no_barrier);
    assignment& target = assignment_of(leader);
    target.begin(gpu, footprint::of(pages, warps), 0, 0, 0);
    target.take(describe_phase(gpu, phase_tag::of(sequence, phase::placed, false), sequence, header), {0, 1});
    target.set_chain(chain);
    block_mail().send(leader, {mail::run});
    block_chime().ring();
    space.count_relay_grant();
  }
  return true;
}

/// Starts the batch of each lane in `singles`. `followers` are lanes that `can_chain` to the lane before them.
/// Returns the lanes that are taken care of.
WARPLOOM_FN u32 start_singles(const grid& gpu, u32 singles, u32 followers, u32 sequence, const batch_header& header) {
  const u32 first = lowest_bit(singles);
  const u32 chain = has_bit(followers, first) ? lowest_bit(~(followers >> first >> 1)) : 0;
  if (singles == bit(first) && hand_over(gpu, first, sequence, header, chain)) return low_bits(chain + 1) << first;
  share_items(gpu, singles, item::of(item::batch, phase_tag::of(sequence, phase::placed, false).bits, {0, 1}));
  return singles;
}

}  // namespace warploom::detail
