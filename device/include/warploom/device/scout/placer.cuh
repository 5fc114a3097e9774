// Carves groups and slabs out of what a block has free.
#pragma once

#include <warploom/device/block/arena.cuh>
#include <warploom/device/policy/warpgroups.hpp>

namespace warploom::detail {

/// One round of placement, by one warp, under the lock. Lane i stands for warp i. All members are collective.
class placer {
 public:
  WARPLOOM_FN explicit placer(const geometry& sizes) : block_warps_{sizes.block_warps} {
    const grant& own = block_arena().grant_of(lane_index());
    const u32 members = block_arena().acquire_members(lane_index());
    relay_ = block_arena().relay_mask();
    free_ = low_bits(block_warps_) & ~warp_or(members | relay_ | block_arena().keepers());
    barriers_ =
        warp_or(members != 0 && own.barrier != no_barrier ? bit(own.barrier) : 0) | low_bits(first_barrier(sizes));
    hole_ = block_arena().find_holes(members != 0 ? own.memory : slab{}, sizes.arena_pages);
    if (members != 0) queue_ = own.queue;
  }

  WARPLOOM_FN u32 free_warps() const { return free_; }
  WARPLOOM_FN u32 widest_hole() const { return warp_max(hole_.pages); }

  /// The warps that a group of this width can draw on. The relay joins only a group that cannot do without it.
  WARPLOOM_FN u32 recruits(u32 warps) const {
    const u32 idle = warps == block_warps_ && free_ != 0 ? free_ | relay_ : free_;
    return takes_warpgroups(warps) ? whole_warpgroups(idle) : idle;
  }

  /// Whether none of these has work. The relay's warp counts, for a leader in its warpgroup.
  WARPLOOM_FN bool can_have(u32 warps) const { return (warps & ~(free_ | relay_)) == 0; }

  /// Keeps these out of the rest of this round.
  WARPLOOM_FN void withhold(u32 warps) { free_ &= ~warps; }

  /// How many groups of this width there are warps and barriers for. Barriers run out only beside a crew.
  WARPLOOM_FN u32 groups_of(u32 warps) const {
    return smaller(count_bits(recruits(warps)) / warps, warps > 1 ? barrier_count - count_bits(barriers_) : most_warps);
  }
  WARPLOOM_FN bool has_group_of(u32 warps) const {
    return warps <= count_bits(recruits(warps)) && has_barrier_for(warps);
  }
  WARPLOOM_FN bool has_barrier_for(u32 warps) const { return warps <= 1 || barriers_ != low_bits(barrier_count); }

  /// How many slabs of this size the holes take.
  WARPLOOM_FN u32 room_for(u32 pages) const { return pages == 0 ? most_warps : warp_sum(hole_.pages / pages); }

  // About the grant that this lane's warp led when the round began, if any.
  WARPLOOM_FN bool claims() const { return queue_ != no_queue; }

  /// Makes `count` grants from the warps in `pool`, each led by its first warp in `may_lead`. Returns the leaders.
  /// The caller has checked that there are warps and room for them all.
  WARPLOOM_FN u32 grant_groups(u32 count, footprint size, u32 pool, u32 may_lead, phase_tag tag, u32 queue) {
    const u32 pages = size.pages();
    const u32 warps = size.warps();
    u32 leaders = 0;
    // Those that leave the most warpgroups whole.
    const u32 loose = first_bits(pool & ~whole_warpgroups(pool), count * warps);
    pool = loose | first_bits(pool & ~loose, count * warps - count_bits(loose));
    while (count != 0) {
      const u32 source = choose_hole(pages);
      const hole chosen = shuffle(hole_, source);
      const u32 groups = pages == 0 ? count : smaller(count, chosen.pages / pages);
      const u32 taken = first_bits(pool, groups * warps);
      const bool member = has_bit(taken, lane_index());
      const u32 index = rank_in(taken) / warps;
      const u32 members = warps == 1 ? bit(lane_index()) : lanes_matching(member ? index : ~0U);
      const bool leads = member && lowest_bit(members & may_lead & ~relay_) == lane_index();
      const u32 barrier = leads && warps > 1 ? free_barrier(index) : no_barrier;
      const slab memory = slab::of(chosen.first_page + index * pages, pages);
      if (leads) block_arena().give(lane_index(), members, memory, tag, queue, barrier);
      if (lane_index() == source) hole_ = {hole_.first_page + groups * pages, hole_.pages - groups * pages};
      if (warps > 1) barriers_ |= warp_or(leads ? bit(barrier) : 0);
      leaders |= ballot(leads);
      pool &= ~taken;
      free_ &= ~taken;
      count -= groups;
    }
    return leaders;
  }

 private:
  /// The lane with the smallest hole that takes `pages`. There is one.
  WARPLOOM_FN u32 choose_hole(u32 pages) const {
    return warp_min(hole_.pages >= pages ? hole_.pages * warp_size + lane_index() : ~0U) % warp_size;
  }

  WARPLOOM_FN u32 free_barrier(u32 skip) const {
    u32 unused = ~barriers_;
    WARPLOOM_KEEP_ROLLED
    for (; skip != 0; --skip) unused &= unused - 1;
    return lowest_bit(unused);
  }

  u32 block_warps_;
  u32 relay_;
  u32 free_;
  u32 barriers_;

  hole hole_;
  u32 queue_ = no_queue;
};

}  // namespace warploom::detail
