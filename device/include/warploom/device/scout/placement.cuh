// Placement: who gets a block's free warps and pages.
//
// An empty block is laid out all at once. In any other, first come warps that have already claimed a unit, then the
// ready queue, then the queues of the batch in view. The oldest request, or else the first queue that no block has
// started, holds the block's one reservation, so that small units cannot starve a large or wide one.
#pragma once

#include <warploom/device/scout/announcement.cuh>
#include <warploom/device/scout/delivery.cuh>
#include <warploom/device/scout/empty_block.cuh>
#include <warploom/device/scout/placer.cuh>

namespace warploom::detail {

/// Serves requests in the order they were made. One that lacks only its own warpgroup keeps that, and lets later ones
/// pass. Returns false if any is left waiting.
WARPLOOM_FN bool serve_requests(placer& space, decision& made) {
  const u32 request = block_arena().request_of(lane_index());
  const u32 askers = ballot(request != 0);
  if (askers == 0) return true;
  const u32 turn = shuffle(block_arena().next_turn(), 0);
  const u32 place_in_line = ((request >> footprint::width) - turn) & low_bits(32 - footprint::width);
  for (u32 waiting = askers; waiting != 0;) {
    const u32 oldest =
        warp_min(has_bit(waiting, lane_index()) ? place_in_line * warp_size + lane_index() : ~0U) % warp_size;
    const footprint size{shuffle(request, oldest) & low_bits(footprint::width)};
    const u32 core = warps_around(oldest, size.warps());
    const u32 others = space.recruits(size.warps()) & ~core;
    const u32 helpers = size.warps() - count_bits(core);
    if (count_bits(others) < helpers || !space.has_barrier_for(size.warps()) || space.room_for(size.pages()) == 0)
      break;
    waiting &= ~bit(oldest);
    if (!space.can_have(core)) {
      space.withhold(core);
      continue;
    }
    const u32 unhurried = takes_warpgroups(size.warps()) ? whole_warpgroups(others & ~waiting) : others & ~waiting;
    const u32 members = core | first_bits(count_bits(unhurried) >= helpers ? unhurried : others, helpers);
    made.served |= space.grant_groups(1, size, members, bit(oldest), {}, no_queue);
    if (lane_index() == oldest) block_arena().clear_request(oldest);
  }
  if ((askers & ~made.served) == 0) return true;
  made.recall = ballot(space.claims());
  const footprint left{has_bit(made.served, lane_index()) ? 0 : request & low_bits(footprint::width)};
  made.signals |= scout_signal::waiting_for(footprint::of(warp_max(left.pages()), warp_max(left.warps())));
  return false;
}

/// Gives idle warps the block's share of the ready queue. Started work comes before new work, so if too few are idle,
/// some that claim from queues are called back.
WARPLOOM_FN void serve_ready_queue(const geometry& sizes, u32 available, placer& space, decision& made) {
  const u32 share = divide_up(available, sizes.blocks);
  const u32 count = smaller(share, count_bits(space.free_warps()));
  // An item may turn out to need its leader's warpgroup, so a few get one each, and none the relay's.
  const u32 apart = space.free_warps() & first_of_each_warpgroup;
  const u32 pool = count <= count_bits(apart) ? apart : space.free_warps();
  made.popping = space.grant_groups(count, footprint::of(0, 1), pool, all_lanes, {}, no_queue);
  made.recall |= first_bits(ballot(space.claims()), share - count);
}

/// Fills what is free with the block's share of each queue, the costliest first, and among equals the widest and
/// largest.
WARPLOOM_FN void serve_queues(const geometry& sizes, const offer& found, placer& space, decision& made) {
  const footprint own = found.most();
  const u32 untouched = ballot(found.untouched);
  u32 open = ballot(found.left != 0);

  // Costs within half an octave count as equal.
  const u32 rank = (cost_code(1) + 16U - cost_code(found.bounds.traits.mean_cost())) / 64 * queue_count + lane_index();
  for (u32 reserved = untouched & (0 - untouched);; reserved = 0) {
    const bool has_room = own.pages() <= space.widest_hole();
    const u32 fitting = ballot(has_room && space.has_group_of(own.warps()));
    if ((reserved & ~fitting) != 0) {
      const bool one_will_do = has_bit(ballot(has_room && own.warps() == 1), lowest_bit(reserved));
      made.recall |= first_bits(ballot(space.claims()), one_will_do ? 1 : most_warps);
      break;
    }
    const u32 choices = reserved != 0 ? reserved : open & fitting;
    if (choices == 0) break;
    const u32 queue = warp_min(has_bit(choices, lane_index()) ? rank : ~0U) % queue_count;
    const footprint size = shuffle(own, queue);
    const u32 pool = space.recruits(size.warps());
    u32 count = smaller(divide_up(shuffle(found.left, queue), sizes.blocks), space.room_for(size.pages()));
    count = smaller(count, space.groups_of(size.warps()));
    made.claiming |= space.grant_groups(count, size, pool, all_lanes, found.tag, queue);
    open &= ~bit(queue);
  }
  if (open != 0 && space.free_warps() != 0) made.signals |= scout_signal::starved;
}

struct placement_result {
  bool granted;
  bool hungry;  ///< warps are idle, and nothing is waiting for them
};

/// One round of placement, which adds to what is `made` so far. It leaves the queues of crews alone. Collective, by the
/// scout.
WARPLOOM_FN placement_result place(const grid& gpu, const offer& found, decision& made) {
  const u32 live = found.tag.goes_by_parts() ? 0 : ballot(found.left != 0);
  bool hungry = false;
  {
    const arena_lock lock;
    const bool leads = block_arena().acquire_members(lane_index()) != 0;
    const bool requests = any_lane(block_arena().request_of(lane_index()) != 0);
    const u32 leaders = ballot(leads || block_arena().keepers() != 0);
    if (!requests && found.available == 0 && leaders == 0 && live != 0) made.claiming = lay_out_block(gpu, found, live);
    if (!requests && found.available == 0 && live == 0) {
      const u32 taken = block_arena().grant_of(lane_index()).members.load() | block_arena().relay_mask();
      hungry = warp_or(taken) != low_bits(gpu.sizes.block_warps);
    } else if (made.claiming == 0) {
      placer space{gpu.sizes};
      if (serve_requests(space, made)) {
        if (found.available != 0) serve_ready_queue(gpu.sizes, found.available, space, made);
        if (live != 0) serve_queues(gpu.sizes, found, space, made);
        hungry = space.free_warps() != 0 && live == 0;
      }
    }
    announce(made);
  }
  const bool granted = (made.claiming | made.popping | made.served) != 0;
  if (granted) deliver(gpu, found, made);
  return {granted, hungry};
}

}  // namespace warploom::detail
