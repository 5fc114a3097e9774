// The first batch of a sort whose segments are many and mostly short.
#pragma once

#include <cstdint>

#include "sort/growing_list.cuh"
#include "sort/sort_segments.cuh"

namespace warploom::sort {

/// Sorts each short segment with a few threads, and lists the others for `sort_segments`.
struct sort_short {
  using unit = std::uint32_t;
  static constexpr bool portable = true;
  static constexpr unsigned threads = 2;
  static constexpr std::uint32_t most_keys = threads * key_sort::keys_a_warp / app::warp_lanes;  ///< in registers

  const key_range* segments;
  const std::uint32_t* keys;
  std::uint32_t* sorted;
  growing_list<key_range> others;

  /// The same for all, so that the batch needs no binning.
  __host__ __device__ demand needs(unit) const { return {.shared_bytes = key_sort::bytes(most_keys)}; }

  __host__ __device__ void operator()(group& g, unit index) const {
    const key_range segment = segments[index];
    if (index == 0 && g.thread_rank() == 0) others.clear_next();
    if (segment.count <= most_keys) {
      sort_range(g, keys, sorted, segment);
    } else if (g.thread_rank() == 0) {
      *others.append(1) = segment;
    }
  }
};

}  // namespace warploom::sort
