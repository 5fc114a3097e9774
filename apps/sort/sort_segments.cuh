#pragma once

#include <warploom/warploom.cuh>

#include <cuda/std/bit>

#include <cstdint>

#include "common/device_math.cuh"
#include "sort/ragged_array.hpp"

namespace warploom::sort {

using key_sort = group_sort<std::uint32_t>;

/// The task: each unit sorts one segment.
struct sort_segments {
  using unit = key_range;
  static constexpr bool portable = true;
  static constexpr bool may_spill = true;

  const std::uint32_t* keys;
  std::uint32_t* sorted;
  unsigned least_warps;
  unsigned most_warps;

  /// A warp for each tile or two. Powers of two, because those groups fill a block without leaving warps over.
  __host__ __device__ demand needs(unit segment) const {
    const unsigned tiles = (segment.count + key_sort::keys_a_warp - 1) / key_sort::keys_a_warp;
    return {.shared_bytes = key_sort::bytes(segment.count),
            .warps = app::smaller(app::larger(cuda::std::bit_floor(tiles), least_warps), most_warps)};
  }

  __host__ __device__ void operator()(group& g, unit segment) const {
    const key_sort result(g, keys + segment.first, segment.count);
    for (auto i = g.thread_rank(); i < segment.count; i += g.num_threads()) sorted[segment.first + i] = result.key(i);
  }
};

}  // namespace warploom::sort
