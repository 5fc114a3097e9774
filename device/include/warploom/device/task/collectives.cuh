// Reductions, scans and votes over a group of any width.
//
// Each warp works in registers, and hands its total to the others. They take no memory of the unit's. A barrier that is
// named by a register costs as much as three shuffles, so most take only one.
#pragma once

#include <warploom/device/task/membership.cuh>
#include <warploom/device/task/warp.cuh>

namespace warploom::detail {

/// Each thread keeps its own, and all of a group's are alike. All members are collective.
class collectives {
 public:
  template <class T>
  WARPLOOM_FN T broadcast(const membership& place, T value, u32 rank) {
    if (place.is_narrow()) return place.narrow().shfl(value, rank);
    if (place.warps == 1) return warp{}.shfl(value, rank);
    const u32 source = place.warp_at(smaller(rank / warp_size, place.warps - 1));
    return pass(place, value, {place.thread_rank() == rank, place.warp}, {true, source});
  }

  template <class T, class Op>
  WARPLOOM_FN T reduce(const membership& place, T value, Op op) {
    if (place.is_narrow()) return place.narrow().reduce(value, op);
    value = warp{}.reduce(value, op);
    if (place.warps == 1) return value;
    return combine_first(place.warps, place, value, op);
  }

  template <class T, class Op>
  WARPLOOM_FN T inclusive_scan(const membership& place, T value, Op op) {
    if (place.is_narrow()) return place.narrow().inclusive_scan(value, op);
    value = warp{}.inclusive_scan(value, op);
    if (place.warps == 1) return value;
    const T before = combine_first(place.rank, place, value, op);
    return place.rank == 0 ? value : static_cast<T>(op(before, value));
  }

  template <class T, class Op>
  WARPLOOM_FN T exclusive_scan(const membership& place, T value, Op op) {
    if constexpr (sums_integers<T, Op>) {
      return wrapping_difference(inclusive_scan(place, value, op), value);
    } else {
      if (place.is_narrow()) return place.narrow().exclusive_scan(value, op);
      if (place.warps == 1) return warp{}.exclusive_scan(value, op);
      value = warp{}.inclusive_scan(value, op);
      const T below = warp{}.shfl_up(value, 1);
      const T before = combine_first(place.rank, place, value, op);
      if (place.rank == 0) return place.lane == 0 ? T{} : below;
      return place.lane == 0 ? before : static_cast<T>(op(before, below));
    }
  }

  WARPLOOM_FN bool any(const membership& place, bool vote) {
    if (place.is_narrow()) return place.narrow().any(vote);
    if (place.warps == 1) return any_lane(vote);
    return WARPLOOM_EITHER(count_votes(place.barrier, place.threads(), vote),
                           reduce(place, u32{vote}, cuda::std::plus<>{})) != 0;
  }

 private:
  /// Whether a thread writes or reads, and which warp's `exchange`.
  struct access {
    bool happens;
    u32 warp;
  };

  template <class T>
  WARPLOOM_FN T pass(const membership& place, T value, access write, access read) {
    u32 words[divide_up(sizeof(T), sizeof(u32))] = {};
    std::memcpy(words, static_cast<const void*>(&value), sizeof(T));
    for (u32& word : words) {
      if (write.happens) exchange_of(write.warp).words[turn_] = word;
      sync_group(place.barrier, place.warps, cpu::meeting::reduce);
      if (read.happens) word = exchange_of(read.warp).words[turn_];
      turn_ ^= 1;
    }
    std::memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }

  /// Combines, in order, the totals of the first `count` warps. A warp's total is the `value` of its last lane. With
  /// none, the result means nothing. Only a reduction takes them all, and its order is free.
  template <class T, class Op>
  WARPLOOM_FN T combine_first(u32 count, const membership& place, T value, Op op) {
    const access total{place.lane == warp_size - 1, place.warp};
    if constexpr (reduces_natively<T, Op>) {
      // To the other operations, a repeat of the first total makes no difference.
      constexpr bool repeats_count = is_native<cuda::std::plus, T, Op> || is_native<cuda::std::bit_xor, T, Op>;
      const bool counts = place.lane < count;
      value = pass(place, value, total, {true, place.warp_at(counts ? place.lane : 0)});
      return warp{}.reduce(counts || !repeats_count ? value : 0, op);
    } else {
      if (place.warps == 2) {
        const T other = pass(place, value, total, {true, place.warp_at(place.rank ^ 1)});
        return count == 2 ? static_cast<T>(op(value, other)) : other;
      }
      return combine_once(count, place, value, op);
    }
  }

  /// One warp scans the totals for all, with lane i standing for rank i. That takes a second barrier, but spares the
  /// others its shuffles.
  template <class T, class Op>
  WARPLOOM_FN T combine_once(u32 count, const membership& place, T value, Op op) {
    // Were it always the first, one of an SM's four schedulers would do this for all groups.
    const bool scans = place.rank == ((place.leader / 4 + place.leader / 16) & (place.warps < 4 ? 1 : 3));
    const bool has_total = place.lane < place.warps;
    const u32 of_lane = place.warp_at(has_total ? place.lane : 0);
    value = pass(place, value, {place.lane == warp_size - 1, place.warp}, {scans, of_lane});
    if (scans) {
      for (u32 delta = 1; delta < warp_size; delta *= 2) {
        if (delta > 2 && delta >= place.warps) break;
        value = warp{}.scan_step(value, delta, op);
      }
    }
    return pass(place, value, {scans && has_total, of_lane}, {true, place.warp_at(larger(count, 1U) - 1)});
  }

  u32 turn_ = 0;  // the word of each `exchange` that is next
};

}  // namespace warploom::detail
