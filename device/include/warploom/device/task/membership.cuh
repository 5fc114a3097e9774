// Where one warp stands in the group that runs a unit, and how it hands a value to the others.
#pragma once

#include <warploom/device/block/arena.cuh>
#include <warploom/device/block/faults.cuh>
#include <warploom/device/policy/warpgroups.hpp>
#include <warploom/device/task/narrow_lanes.cuh>

namespace warploom::detail {

/// What a warp hands to the rest of its group. One thread writes a word, and others read it after a barrier. A
/// group uses the two in turn, so that one barrier is enough: whoever has reached the next has read the last.
struct exchange {
  u32 words[2];

  /// In a crew or a piece, what a leader has claimed. So a unit starts with the other word.
  WARPLOOM_FN u32& claim() { return words[1]; }
};

WARPLOOM_FN exchange& exchange_of(u32 warp) { return warp_map::exchange::as<exchange>(shared_base(), warp); }
WARPLOOM_FN exchange& own_exchange() { return exchange_of(warp_index()); }

struct membership {
  u32 leader;
  u32 warp;  ///< this one, in the block
  u32 rank;
  u32 warps;
  u32 barrier;
  u32 lane;
  bool leads;
  bool placed;            ///< its warps need not be neighbours
  u32 lanes = warp_size;  ///< fewer for a narrow unit
  u32 narrow_unit = 0;    ///< the name of that: see `unit`

  /// Groups there start at multiples of their width, and have the barrier of their first pair.
  template <bool Wide>
  WARPLOOM_FN static membership on_direct_path(u32 warp, u32 width) {
    const u32 rank = !Wide ? 0 : is_power_of_two(width) ? warp & (width - 1) : warp % width;
    const membership place{warp - rank,       warp,         rank,      Wide ? width : 1,
                           (warp - rank) / 2, lane_index(), rank == 0, false};
    WARPLOOM_EITHER(__builtin_assume(Wide == (place.warps != 1)), );
    return place;
  }

  WARPLOOM_FN static membership as_placed(u32 leader, bool leads, u32 assists_at, u32 width) {
    const u32 rank = leads ? leader - first_warp_of(leader, width) : assists_at;
    return {
        leader, thread_index() / warp_size, rank, width, block_arena().grant_of(leader).barrier, lane_index(), leads,
        true};
  }

  WARPLOOM_FN static membership in_bundle(u32 warp, u32 lane, u32 lanes, u32 unit) {
    return {warp, warp, 0, 1, 0, lane, true, false, lanes, unit};
  }

  // The compiler knows which it is, wherever a body is inlined.
  WARPLOOM_FN bool is_narrow() const { return lanes != warp_size; }
  WARPLOOM_FN narrow_lanes narrow() const { return {lanes, lane, narrow_unit}; }

  WARPLOOM_FN u32 thread_rank() const { return is_narrow() ? narrow().thread_rank() : rank * warp_size + lane; }
  WARPLOOM_FN u32 threads() const { return warps * lanes; }

  /// The submitted unit that answers for this one. Scalar.
  WARPLOOM_FN u32 unit() const { return is_narrow() ? narrow_unit : unit_led_by(leader); }

  /// The warp that has this rank. Scalar.
  WARPLOOM_FN u32 warp_at(u32 other_rank) const {
    if (!placed) return leader + other_rank;
    const u32 first = first_warp_of(leader, warps);
    const u32 members = rotate_down(block_arena().grant_of(leader).members.load(), first);
    const bool has_gaps = !is_power_of_two(members + 1);
    return (first + (has_gaps ? nth_bit(members, other_rank) : other_rank)) % most_warps;
  }

  WARPLOOM_FN void sync(cpu::meeting kind) const {
    if (is_narrow()) {
      narrow().sync(kind);
    } else if (warps == 1) {
      sync_warp(kind);
    } else {
      sync_group(barrier, warps, kind);
    }
  }

  /// Waits for the whole group to end its unit. The assembler may move the wait for this warp's lanes that a barrier or
  /// `converge_warp` implies above the body's last store, which other lanes may be waiting for. It does not move
  /// `sync_warp`, so that comes first.
  WARPLOOM_FN void end_unit() const {
    if (is_narrow()) return narrow().sync(cpu::meeting::unit_end);
    sync_warp(cpu::meeting::unit_end);
    if (warps != 1) sync_group(barrier, warps, cpu::meeting::unit_end);
  }
};

}  // namespace warploom::detail
