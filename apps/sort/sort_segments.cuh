#pragma once

#include <warploom/warploom.cuh>

#include <cuda/std/bit>

#include <cstdint>

#include "common/device_math.cuh"
#include "sort/ragged_array.hpp"

namespace warploom::sort {

using key_sort = group_sort<std::uint32_t>;

/// Collective. It takes `key_sort::bytes(range.count)`.
__host__ __device__ inline void sort_range(group& g, const std::uint32_t* keys, std::uint32_t* sorted,
                                           key_range range) {
  const key_sort result(g, keys + range.first, range.count);
  for (auto i = g.thread_rank(); i < range.count; i += g.num_threads()) sorted[range.first + i] = result.key(i);
}

/// Each unit sorts one segment, unless that is a giant.
struct sort_segments {
  using unit = key_range;
  static constexpr bool portable = true;

  const std::uint32_t* keys;
  std::uint32_t* sorted;
  unsigned least_warps;
  unsigned most_warps;
  std::uint32_t most_keys;

  [[nodiscard]] __host__ __device__ bool is_giant(unit segment) const { return segment.count > most_keys; }

  /// A warp for each tile or two. Powers of two, because those groups fill a block without leaving warps over.
  __host__ __device__ demand needs(unit segment) const {
    if (is_giant(segment)) return {};
    const unsigned tiles = (segment.count + key_sort::keys_a_warp - 1) / key_sort::keys_a_warp;
    return {.shared_bytes = key_sort::bytes(segment.count),
            .warps = app::smaller(app::larger(cuda::std::bit_floor(tiles), least_warps), most_warps)};
  }

  __host__ __device__ void operator()(group& g, unit segment) const {
    if (!is_giant(segment)) sort_range(g, keys, sorted, segment);
  }
};

}  // namespace warploom::sort
