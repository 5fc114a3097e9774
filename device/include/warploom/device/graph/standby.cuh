// The warps of a block that stand by for a graph's units. Collective, unless a function says otherwise.
//
// Each holds its part of the arena, and waits in the task's own loop. One word says which of them are free. So a unit
// that has become ready gets warps, memory and a barrier with one atomic in shared memory, and starts with one store.
//
// They stand by only while the scout is watching that graph. Whatever calls it away also sends them back.
#pragma once

#include <warploom/device/block/idle_warps.cuh>
#include <warploom/device/block/mailboxes.cuh>
#include <warploom/device/block/scout_signals.cuh>
#include <warploom/device/graph/replay.cuh>
#include <warploom/device/policy/spans.hpp>

namespace warploom::detail {

/// What a warp that stands by is told. Zero for nothing.
struct summons {
  static constexpr u32 dismissal = 1U << 30;
  static constexpr u32 borrows_relay = 1U << 31;  ///< the span is to be dismissed after this unit

  u32 bits;  ///< a unit, below those flags
  u32 span;  ///< a bit for each of its warps

  WARPLOOM_FN u32 unit() const { return bits & low_bits(28); }
  WARPLOOM_FN u32 leader() const { return lowest_bit(span); }
  WARPLOOM_FN bool has(u32 flag) const { return (bits & flag) != 0; }
};

WARPLOOM_FN block_word<u64>& summons_for(u32 warp) {
  return warp_map::summons::as<block_word<u64>>(shared_base(), warp);
}

/// Lane i has the summons for warp i, if any.
WARPLOOM_FN void summon(summons own) {
  converge_warp();
  release_fence<scope::block>();
  if (own.span != 0) summons_for(lane_index()).store(same_bits<u64>(own));  // publishes [summons]
  on_first_lane([] { block_chime().ring(); });
}

WARPLOOM_FN void dismiss_warps(u32 warps) { summon({summons::dismissal, warps & bit(lane_index())}); }

WARPLOOM_FN summons await_summons(u32 warp) {
  const auto await = [&] {
    constexpr u32 nap_ns = chime::wakes_sleepers ? 2000 : 100;
    summons told{};
    for (u32 parity = block_chime().parity();; parity ^= block_chime().sleep(parity, nap_ns) ? 1 : 0) {
      told = same_bits<summons>(summons_for(warp).load());  // reads [summons]
      if (told.span != 0) break;
    }
    acquire_fence<scope::block>();  // acquires [summons]
    return told;
  };
  const summons told = WARPLOOM_EITHER(await(), on_first_lane(await));
  converge_warp();
  if (lane_index() == 0) summons_for(warp).store(0);
  return told;
}

/// Which graph the block's warps stand by for, or zero, and those of them that are free.
struct standby {
  u32 free;
  phase_tag tag;

  WARPLOOM_FN static block_word<u64>& word() { return block_map::standby::as<block_word<u64>>(shared_base()); }

  /// The lanes meet first. They would otherwise read it at different times, and take different ways on what they saw.
  WARPLOOM_FN static standby read() {
    converge_warp();
    return same_bits<standby>(WARPLOOM_EITHER(word().load(), shuffle(word().load(), 0)));
  }

  /// Returns whether nothing had changed since this was read. What those warps have done is then behind the caller.
  WARPLOOM_FN bool replace(standby next) const {
    converge_warp();
    bool replaced = false;
    if (lane_index() == 0) {
      release_fence<scope::block>();
      const u64 was =
          word().compare_exchange(same_bits<u64>(*this), same_bits<u64>(next));  // publishes [standby], reads [standby]
      acquire_fence<scope::block>();                                             // acquires [standby]
      replaced = was == same_bits<u64>(*this);
    }
    return any_lane(replaced);
  }
};

/// Frees these warps, or dismisses them if the block no longer stands by for their graph.
WARPLOOM_FN void give_back_warps(phase_tag tag, u32 warps) {
  for (;;) {
    const standby seen = standby::read();
    if (seen.tag.bits != tag.bits) return dismiss_warps(warps);
    if (seen.replace({seen.free | warps, tag})) return;
  }
}

/// Has these idle warps come to the graph's loop. They are the caller's to free or to summon. Under the lock.
WARPLOOM_FN void enlist_warps(const grid& gpu, const graph_work& graph, u32 warps) {
  const u32 warp = lane_index();
  const u32 pages = gpu.part_bytes / page_bytes;
  if (has_bit(warps, warp)) {
    block_arena().give(warp, bit(warp), slab::of(warp * pages, pages), graph.of.tag, no_queue, warp / 2);
    assignment_of(warp).take(graph.job, {});
    replay_of(warp) = graph.of;
    summons_for(warp).store(0);
    block_mail().send(warp, {mail::graph});
  }
  on_first_lane([] { block_chime().ring(); });
}

/// Spans that have been picked for some units.
struct allotment {
  u32 lanes = 0;  ///< of those units
  u32 warps = 0;
  summons own{};  ///< for the warp that this lane stands for
};

/// A unit for each lane, of which some are to be given spans.
class candidates {
 public:
  WARPLOOM_FN candidates(const grid& gpu, link unit)
      : unit_{unit},
        finder_{span_of(gpu.sizes, gpu.part_bytes / page_bytes, unit.size())},
        favoured_{half_around(block_signals().scout_warp(), gpu.sizes.block_warps)} {}

  WARPLOOM_FN u32 span() const { return count_bits(finder_.warps_from(1)); }

  /// Picks spans among `free` for the units of `lanes`, in their order, until one does not fit. The first may lie
  /// anywhere. So may the rest, or else only in the scout's half of the block.
  WARPLOOM_FN allotment allot(u32 free, u32 lanes, bool anywhere) const {
    allotment made{};
    do {
      const u32 lane = lowest_bit(lanes);
      const u32 first = finder_.first_of(free, favoured_);
      const u32 warps = shuffle(finder_.warps_from(first), lane);
      const u32 members = shuffle(first * low_bits(unit_.size().warps()), lane);
      const u32 unit = shuffle(unit_.unit(), lane);
      if (warps == 0) break;
      if (has_bit(members, lane_index())) made.own = {unit, warps};
      made.lanes |= lanes & (0 - lanes);
      made.warps |= warps;
      free &= ~warps & (anywhere ? all_lanes : favoured_);
    } while ((lanes &= lanes - 1) != 0);
    return made;
  }

 private:
  link unit_;
  span_finder finder_;
  u32 favoured_;
};

}  // namespace warploom::detail
