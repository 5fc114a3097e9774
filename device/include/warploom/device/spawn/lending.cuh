// Handing a few short children straight to the idle warps of their own block.
//
// The ready queue would spread them over the GPU, but the way there and back takes longer than they do. A block takes
// children for short if the last that it ran of their task were.
#pragma once

#include <warploom/device/block/idle_warps.cuh>
#include <warploom/device/block/mailboxes.cuh>
#include <warploom/device/block/scout_signals.cuh>
#include <warploom/device/spawn/joins.cuh>

namespace warploom::detail {

/// After this warp has run `count` children in so much time. The last of them is in its status. Scalar.
WARPLOOM_FN void note_children(const grid& gpu, u32 count, u32 elapsed_ns) {
  const entry_header unit = own_status().unit();
  const bool are_short = elapsed_ns < count * gpu.slice_ns && unit.warps() == 1 && unit.bytes() <= gpu.part_bytes;
  block_signals().note_short_children(own_assignment().job().type, are_short);
}

/// Scalar.
WARPLOOM_FN bool should_lend(const grid& gpu) {
  constexpr u32 most_rounds = 4;
  const assignment& own = own_assignment();
  const range claimed = own.claimed();
  const bool are_few = claimed.begin == 0 && claimed.end > 1 && claimed.end <= most_rounds * gpu.sizes.block_warps;
  return own.job().kind == work_kind::children && are_few && block_signals().has_short_children(own.job().type) &&
         block_signals().post() != scout_post::vacant;
}

/// Divides this warp's children among itself and the idle warps, each of which gets its part of the arena if this
/// one has needed any. The warp has reported. Collective.
WARPLOOM_FN void lend_children(const grid& gpu) {
  const u32 warp = lane_index();
  const u32 children = own_assignment().claimed().end;
  const u32 pages = own_grant().memory.pages() != 0 ? gpu.part_bytes / page_bytes : 0;
  u32 helpers = 0;
  {
    const arena_lock lock;
    const u32 busy = warp_or(block_arena().relay_mask() | block_signals().scout_mask());
    helpers = first_bits(idle_leaders(gpu, pages != 0) & ~busy, children - 1);
    if (has_bit(helpers, warp))
      block_arena().give(warp, bit(warp), slab::of(warp * pages, pages), {}, no_queue, no_barrier);
  }
  const u32 pieces = count_bits(helpers) + 1;
  const auto cut = [&](u32 piece) { return pieces == children ? piece : children * piece / pieces; };
  if (has_bit(helpers, warp)) {
    assignment& target = assignment_of(warp);
    target.begin(gpu, footprint::of(pages, 1), warp * pages, 0, 0);
    target.take(own_assignment().job(), {cut(rank_in(helpers) + 1), cut(rank_in(helpers) + 2)});
    target.set_chain(0);
    lineage_of(warp) = lineage_of(warp_index());
    block_mail().send(warp, {mail::run});
  }
  on_first_lane([&] {
    block_chime().ring();
    own_assignment().keep({0, cut(1)});
  });
}

}  // namespace warploom::detail
