// Segments that do not fit shared memory. Each is cut into runs that do, and those are then merged, pass by pass.
//
// A pass is one batch for all giants. Only the device knows how many runs there are, so it has a unit for each run that
// there may be. Their demands are then all alike, and need no binning.
#pragma once

#include <cuda/std/bit>

#include <cstdint>

#include "sort/growing_list.cuh"
#include "sort/sort_segments.cuh"
#include "sort/warp_merge.cuh"

namespace warploom::sort {

/// What the passes share.
struct giant_runs {
  growing_list<giant_run> list;
  std::uint32_t length;  ///< of a run; a multiple of `merge_runs::keys_a_unit`
  std::uint32_t* sorted;
  std::uint32_t* spare;  ///< as large

  /// The passes that a segment has left, once its runs are this long.
  __host__ __device__ static int passes_left(std::uint32_t keys, std::uint32_t sorted_length) {
    return cuda::std::bit_width((keys - 1) / sorted_length);
  }

  /// Where it then lies. Passes go back and forth, so that its last ends in `sorted`.
  [[nodiscard]] __host__ __device__ std::uint32_t* home_of(key_range segment, std::uint32_t sorted_length) const {
    return passes_left(segment.count, sorted_length) % 2 == 0 ? sorted : spare;
  }
};

/// Each thread looks at one segment, and the warp lists the runs of those that are giants.
struct list_runs {
  using unit = std::uint32_t;
  static constexpr bool portable = true;

  giant_runs runs;
  const key_range* segments;
  std::uint32_t count;
  std::uint32_t most_keys;  ///< of a segment that is no giant

  [[nodiscard]] std::uint32_t units() const { return (count + app::warp_lanes - 1) / app::warp_lanes; }

  __host__ __device__ demand needs(unit) const { return {}; }

  __host__ __device__ void operator()(group& g, unit index) const {
    const warp w = g.warp();
    const std::uint32_t own = index * app::warp_lanes + w.thread_rank();
    if (own == 0) runs.list.clear_next();
    const key_range segment = own < count ? segments[own] : key_range{};
    const bool is_giant = segment.count > most_keys;
    giant_run* const places = is_giant ? runs.list.append((segment.count - 1) / runs.length + 1) : nullptr;
    for (unsigned lanes = w.ballot(is_giant); lanes != 0; lanes &= lanes - 1) {
      const key_range giant = w.shfl(segment, cuda::std::countr_zero(lanes));
      giant_run* const listed = w.shfl(places, cuda::std::countr_zero(lanes));
      for (std::uint32_t run = w.thread_rank(); run * runs.length < giant.count; run += app::warp_lanes) {
        listed[run] = {giant, run * runs.length};
      }
    }
  }
};

/// Each unit sorts one run.
struct sort_runs {
  using unit = std::uint32_t;
  static constexpr bool portable = true;

  giant_runs runs;
  const std::uint32_t* keys;
  demand each;

  __host__ __device__ demand needs(unit) const { return each; }

  __host__ __device__ void operator()(group& g, unit index) const {
    if (index >= *runs.list.count) return;
    const auto [segment, start] = runs.list.items[index];
    const key_range run{segment.first + start, app::smaller(runs.length, segment.count - start)};
    sort_range(g, keys, runs.home_of(segment, runs.length), run);
  }
};

/// Merges each pair of neighbouring sorted stretches. A unit is one warp, and writes part of what was one run.
struct merge_runs {
  using unit = std::uint32_t;
  static constexpr bool portable = true;
  static constexpr std::uint32_t keys_a_unit = 4 * warp_merge::tile;

  giant_runs runs;
  std::uint32_t sorted_length;

  [[nodiscard]] __host__ __device__ std::uint32_t units_a_run() const { return runs.length / keys_a_unit; }

  __host__ __device__ demand needs(unit) const { return {.shared_bytes = warp_merge::bytes}; }

  __host__ __device__ void operator()(group& g, unit index) const {
    if (index / units_a_run() >= *runs.list.count) return;
    const auto [segment, start] = runs.list.items[index / units_a_run()];
    const std::uint32_t out = start + index % units_a_run() * keys_a_unit;
    if (out >= segment.count || sorted_length >= segment.count) return;

    const std::uint32_t first = out - out % (2 * sorted_length);
    const std::uint32_t middle = first + app::smaller(sorted_length, segment.count - first);
    const std::uint32_t end = middle + app::smaller(sorted_length, segment.count - middle);
    const warp_merge merge(g, runs.home_of(segment, sorted_length) + segment.first, first, middle, end);
    merge.write(runs.home_of(segment, 2 * sorted_length) + segment.first, out, app::smaller(out + keys_a_unit, end));
  }
};

}  // namespace warploom::sort
