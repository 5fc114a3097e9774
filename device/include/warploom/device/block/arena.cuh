// A block's arena: which warps and pages are taken, and how they are granted and given back.
//
// There is no free list. Each warp leads at most one slab, so one lane can stand for each, and the holes follow from
// the grants.
#pragma once

#include <warploom/device/base/primitives.cuh>
#include <warploom/device/layout/block_map.hpp>
#include <warploom/device/layout/slot.hpp>

namespace warploom::detail {

inline constexpr u8 no_queue = 0xff;
inline constexpr u8 no_barrier = 0xff;
inline constexpr u32 barrier_count = 16;

/// In checked mode no group gets barrier 0: see `forbid_block_barrier`.
WARPLOOM_FN u32 first_barrier(const geometry& sizes) { return sizes.guard != 0 ? 1 : 0; }

/// Where a slab lies in the arena.
struct slab {
  u32 bits;

  WARPLOOM_FN static slab of(u32 first_page, u32 pages) { return {first_page << 16 | pages}; }
  WARPLOOM_FN u32 first_page() const { return bits >> 16; }
  WARPLOOM_FN u32 pages() const { return bits & 0xffff; }
};

/// What a leader has been given: a group of warps, a slab and a barrier. It keeps them from unit to unit.
/// Each warp of a crew has a grant of its own: itself, its part of the arena, and the barrier of its pair.
struct alignas(16) grant {
  block_word<u32> members;  ///< a bit for each warp, the leader included; zero if there is no grant
  slab memory;
  phase_tag tag;  ///< with `queue`, what the leader claims from
  u8 queue;
  u8 barrier;
  u8 keeper;  ///< in a crew, the warp that keeps its state
};

/// The free pages that one lane speaks for.
struct hole {
  u32 first_page;
  u32 pages;
};

/// Members are scalar, unless they say otherwise.
class arena {
 public:
  WARPLOOM_FN const grant& grant_of(u32 leader) const { return grants_[leader]; }

  /// The members of a grant. If there are none, all that they did with its slab is behind the caller.
  WARPLOOM_FN u32 acquire_members(u32 leader) const {
    const u32 members = grants_[leader].members.load();  // reads [free slab]
    acquire_fence<scope::block>();                       // acquires [free slab]
    return members;
  }

  /// Under the lock.
  WARPLOOM_FN void give(u32 leader, u32 members, slab memory, phase_tag tag, u32 queue, u32 barrier) {
    grant& given = grants_[leader];
    given.memory = memory;
    given.tag = tag;
    given.queue = static_cast<u8>(queue);
    given.barrier = static_cast<u8>(barrier);
    given.members.store(members);
  }

  /// Under the lock, before `give`.
  WARPLOOM_FN void set_keeper(u32 warp, u32 keeper) { grants_[warp].keeper = static_cast<u8>(keeper); }

  /// A bit for each warp that keeps a crew's state. Such a warp may join a crew, but no placed group.
  WARPLOOM_FN u32 keepers() const {
    const u32 keepers = keepers_.load();  // reads [free keeper]
    acquire_fence<scope::block>();        // acquires [free keeper]
    return keepers;
  }
  WARPLOOM_FN void add_keeper(u32 warp) { keepers_.set_bits(bit(warp)); }
  WARPLOOM_FN void free_keeper(u32 warp) {
    release_fence<scope::block>();
    keepers_.keep_bits(~bit(warp));  // publishes [free keeper]
  }

  /// Takes back a grant that its leader has not been told of.
  WARPLOOM_FN void withdraw(u32 leader) { grants_[leader].members.store(0); }

  /// Gives back this warp's grant, without the lock.
  WARPLOOM_FN void release() {
    release_fence<scope::block>();
    grants_[warp_index()].members.store(0);  // publishes [free slab], publishes [crew]
  }

  /// Lets go, then waits in line for warps and pages together. Holding neither meanwhile rules out deadlock.
  WARPLOOM_FN void release_and_request(footprint wanted) {
    // Posted first, so that the scout never takes this warp for one that is free to lead something else.
    requests_[warp_index()].store(next_turn_.add(1) << footprint::width | wanted.bits);
    release();
  }

  /// The `footprint` that a warp waits for, under its turn in line. Zero if it waits for none.
  WARPLOOM_FN u32 request_of(u32 warp) const { return requests_[warp].load(); }
  WARPLOOM_FN u32 next_turn() const { return next_turn_.load(); }
  WARPLOOM_FN void clear_request(u32 warp) { requests_[warp].store(0); }

  /// A bit for the warp that is the grid's relay, if this block has it.
  WARPLOOM_FN u32 relay_mask() const { return relay_mask_.load(); }
  WARPLOOM_FN void set_relay_mask(u32 mask) { relay_mask_.store(mask); }

  /// Says, as the block starts, that not only its scout will make grants.
  WARPLOOM_FN void require_lock() { needs_lock_.store(1); }

  /// Makes the relay a warp like any other. It waits for the lock, since each lane of a scout reads the mask for
  /// itself, and they must agree.
  WARPLOOM_FN void clear_relay_mask() {
    lock();
    relay_mask_.store(0);
    release_fence<scope::block>();
    lock_.store(0);  // publishes [lock]
  }

  /// The relay's grants are counted, so that the scout cannot miss one that came and went.
  WARPLOOM_FN u32 relay_grants() const { return relay_grants_.load(); }
  WARPLOOM_FN void count_relay_grant() { relay_grants_.add(1); }

  /// Given each lane's slab, returns the hole that follows it. The first lane without one gets the hole at page 0.
  /// Collective, under the lock.
  WARPLOOM_FN hole find_holes(slab own, u32 arena_pages) {
    const bool used = own.pages() != 0;
    slab_starts_[lane_index()] = static_cast<u16>(used ? own.first_page() : ~0U);
    converge_warp();
    const u32 first = used ? own.first_page() + own.pages() : 0;
    u32 pages = arena_pages - first;
    // A slab that starts before `first` wraps around to a huge distance.
    for (const u32 start : slab_starts_) pages = smaller(pages, start - first);
    const u32 unused = ballot(!used);
    return {first, used || rank_in(unused) == 0 ? pages : 0};
  }

 private:
  friend class arena_lock;

  WARPLOOM_FN void lock() {
    while (lock_.exchange(1) != 0) nap(20);  // reads [lock]
    acquire_fence<scope::block>();           // acquires [lock]
  }

  grant grants_[most_warps];
  block_word<u32> requests_[most_warps];
  alignas(16) u16 slab_starts_[most_warps];
  block_word<u32> lock_;
  block_word<u32> next_turn_;
  block_word<u32> relay_mask_;
  block_word<u32> relay_grants_;
  block_word<u32> keepers_;
  block_word<u32> needs_lock_;
};

WARPLOOM_FN arena& block_arena() { return block_map::arena::as<arena>(shared_base()); }
WARPLOOM_FN const grant& own_grant() { return block_arena().grant_of(warp_index()); }

/// Held by a whole warp while it makes grants. A block in which only the scout does needs none.
class arena_lock {
 public:
  WARPLOOM_FN arena_lock() {
    if (takes_it()) block_arena().lock();
    converge_warp();
  }
  WARPLOOM_FN ~arena_lock() {
    converge_warp();
    release_fence<scope::block>();
    if (takes_it()) block_arena().lock_.store(0);  // publishes [lock]
  }
  arena_lock(const arena_lock&) = delete;
  arena_lock& operator=(const arena_lock&) = delete;

 private:
  WARPLOOM_FN static bool takes_it() { return lane_index() == 0 && block_arena().needs_lock_.load() != 0; }
};

}  // namespace warploom::detail
