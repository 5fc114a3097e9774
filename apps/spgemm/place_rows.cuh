// The batch between counting and computing.
#pragma once

#include <warploom/warploom.cuh>

#include <cuda/functional>
#include <cuda/std/functional>

#include <cstdint>

#include "spgemm/layout.hpp"
#include "spgemm/thread_range.cuh"

namespace warploom::spgemm {

/// Turns the counts into C's row offsets, a tile of rows a unit, and sums them up for the host.
struct place_rows {
  using unit = std::uint32_t;
  static constexpr bool portable = true;

  const product_row* rows;
  const row_totals* tiles;
  std::uint32_t row_count;
  std::int32_t* row_offsets;  ///< meaningless if `totals` says that they overflow
  row_totals* totals;

  __host__ __device__ demand needs(unit) const { return {.warps = 8}; }

  __host__ __device__ void operator()(group& g, unit tile) const {
    const std::uint32_t first = tile * rows_per_tile;
    const thread_range mine(g, app::smaller(row_count - first, rows_per_tile));
    std::uint32_t entries = 0;
    for (auto i = mine.first; i < mine.end; ++i) entries += rows[first + i].entries;
    const row_totals earlier = sum_tiles(g.warp(), tile);
    std::uint32_t offset = earlier.entries + g.exclusive_scan(entries, cuda::std::plus<>{});
    for (auto i = mine.first; i < mine.end; ++i) {
      offset += rows[first + i].entries;
      row_offsets[first + i + 1] = offset;
    }
    if (row_count - first <= rows_per_tile && g.thread_rank() == 0) {
      *totals = {earlier.entries + tiles[tile].entries, app::larger(earlier.most_bytes, tiles[tile].most_bytes)};
    }
  }

  __host__ __device__ row_totals sum_tiles(warp w, std::uint32_t count) const {
    row_totals sum{};
    for (auto i = w.thread_rank(); i < count; i += app::warp_lanes) {
      sum = {sum.entries + tiles[i].entries, app::larger(sum.most_bytes, tiles[i].most_bytes)};
    }
    return {w.reduce(sum.entries, cuda::std::plus<>{}), w.reduce(sum.most_bytes, cuda::maximum<>{})};
  }
};

}  // namespace warploom::spgemm
