// A block's arena: which warps and pages are free, and how a slab is taken, moved and given back.
//
// There is no free list. Each warp leads at most one slab, so one lane can stand for each, and the holes follow from
// the grants.
#pragma once

#include <warploom/device/block.hpp>
#include <warploom/device/primitives.cuh>

namespace warploom::detail {

WARPLOOM_FN block_state& block() { return *reinterpret_cast<block_state*>(shared_base()); }
WARPLOOM_FN seat& own_seat() { return block().seats[warp_index()]; }
WARPLOOM_FN grant& own_grant() { return block().grants[warp_index()]; }

/// Held by a whole warp while it changes where slabs lie.
class arena_lock {
 public:
  WARPLOOM_FN arena_lock() {
    on_first_lane([] {
      while (block().lock.exchange(1) != 0) nap(20);
      acquire_fence<scope::block>();
    });
  }
  WARPLOOM_FN ~arena_lock() {
    on_first_lane([] {
      release_fence<scope::block>();
      block().lock.store(0);
    });
  }
  arena_lock(const arena_lock&) = delete;
  arena_lock& operator=(const arena_lock&) = delete;
};

/// The free pages that one lane speaks for.
struct hole {
  u32 first_page;
  u32 pages;
};

/// Given each lane's slab, returns the hole that follows it. The first lane without one gets the hole at page 0.
/// Collective, under the lock.
WARPLOOM_FN hole find_holes(slab own, u32 arena_pages) {
  const bool used = own.pages() != 0;
  block().slab_starts[lane_index()] = used ? own.first_page() : ~0U;
  sync_warp();
  const u32 first = used ? own.first_page() + own.pages() : 0;
  u32 pages = arena_pages - first;
  // A slab that starts before `first` wraps around to a huge distance.
  for (const u32 start : block().slab_starts) pages = smaller(pages, start - first);
  const u32 unused = ballot(!used);
  return {first, used || rank_in(unused) == 0 ? pages : 0};
}

/// The lane whose hole should take a slab, or `warp_size` if none can. Small slabs gather at the top of the arena and
/// the others at the bottom, so that the free pages stay together between them. Collective.
WARPLOOM_FN u32 choose_hole(hole own, u32 pages, bool at_top) {
  const u32 distance = at_top ? most_arena_pages - own.first_page - own.pages : own.first_page;
  const u32 best = warp_min(own.pages >= pages ? distance * warp_size + lane_index() : ~0U);
  return best == ~0U ? warp_size : best % warp_size;
}

WARPLOOM_FN bool lies_at_top(u32 queue) { return queue != no_queue && queue >= first_small_queue; }

/// Notes in the leader's seat what its slab holds. Scalar.
WARPLOOM_FN void measure_slab(const sizing& sizes, seat& self, slab memory) {
  const auto capacity = [&](u32 pages) { return static_cast<i32>(pages * page_bytes - 2 * sizes.guard); };
  self.slab_offset = arena_offset + memory.first_page() * page_bytes + sizes.guard;
  self.slab_bytes = smaller<i32>(capacity(memory.pages()), sizes.max_shared_bytes);
  self.shrink_bytes = memory.pages() == 0 ? -1 : capacity(class_pages(sizes, size_class(memory.pages()) - 1));
}

/// Cuts the leader's empty slab down to `pages` and moves it toward its end of the arena. Collective.
WARPLOOM_FN void refit_slab(const sizing& sizes, u32 pages) {
  const arena_lock lock;
  const grant& other = block().grants[lane_index()];
  const bool present = lane_index() != warp_index() && other.team.load() != 0;
  acquire_fence<scope::block>();
  const hole own = find_holes(present ? other.memory : slab{}, sizes.arena_pages);
  const bool at_top = lies_at_top(own_grant().queue);
  const hole chosen = shuffle(own, choose_hole(own, pages, at_top));  // its old place always fits
  if (lane_index() == 0) {
    const slab memory = slab::of(chosen.first_page + (at_top ? chosen.pages - pages : 0), pages);
    if (memory.bits != own_grant().memory.bits) block().refits.add(1);
    own_grant().memory = memory;
    measure_slab(sizes, own_seat(), memory);
    block().slide.keep_bits(~bit(warp_index()));
  }
}

/// Gives back the leader's team, slab and barrier. Scalar, and takes no lock.
WARPLOOM_FN void release_grant(seat& self) {
  self.leading = false;
  self.queue = no_queue;
  release_fence<scope::block>();
  own_grant().team.store(0);
}

inline constexpr u32 request_turn_shift = 17;  // a shape lies below

/// Lets go, then waits in line for warps and pages together. Holding neither meanwhile rules out deadlock. Scalar.
WARPLOOM_FN void request_grant(seat& self, shape wanted) {
  // Posted first, so that the scout never takes this warp for one that is free to lead something else.
  block().requests[warp_index()].store(block().request_turn.add(1) << request_turn_shift | wanted.bits);
  release_grant(self);
}

}  // namespace warploom::detail
