// The batches that add up the lengths of rows, a tile of them a unit.
#pragma once

#include <warploom/warploom.cuh>

#include <cuda/functional>
#include <cuda/std/functional>

#include <cstdint>

#include "spgemm/layout.hpp"
#include "spgemm/rows/thread_range.cuh"

namespace warploom::spgemm {

struct for_each_tile {
  using unit = std::uint32_t;
  static constexpr bool portable = true;

  row_counts counts;
  std::uint32_t row_count;
  product_totals* totals;

  __host__ __device__ demand needs(unit) const { return {.warps = 8}; }

  [[nodiscard]] __host__ __device__ thread_range own_rows(const group& g, unit tile) const {
    const std::uint32_t first = tile * rows_per_tile;
    return {g, app::smaller(row_count - first, rows_per_tile), first};
  }

  [[nodiscard]] __host__ __device__ std::uint32_t entries_in(thread_range rows) const {
    std::uint32_t entries = 0;
    for (auto i = rows.first; i < rows.end; ++i) entries += counts.lengths[i];
    return entries;
  }
};

/// Starts the tiles' totals with the short rows, which are too many to add themselves.
struct sum_short_rows : for_each_tile {
  row_list others;

  __host__ __device__ void operator()(group& g, unit tile) const {
    const std::uint32_t entries = g.reduce(entries_in(own_rows(g, tile)), cuda::std::plus<>{});
    if (g.thread_rank() != 0) return;
    counts.tiles[tile] = {entries, 0};
    if (tile == 0) totals->other_rows = atomic_exchange(others.count, 0);
  }
};

/// Turns each length into the row's end. Those are meaningless if `totals` says that they overflow.
struct place_rows : for_each_tile {
  row_list giants;

  __host__ __device__ void operator()(group& g, unit tile) const {
    const thread_range mine = own_rows(g, tile);
    const std::uint32_t entries = entries_in(mine);
    const row_totals earlier = sum_tiles(g.warp(), tile);
    std::uint32_t offset = earlier.entries + g.exclusive_scan(entries, cuda::std::plus<>{});
    for (auto i = mine.first; i < mine.end; ++i) {
      offset += counts.lengths[i];
      counts.lengths[i] = static_cast<std::int32_t>(offset);
    }
    if (row_count - tile * rows_per_tile > rows_per_tile || g.thread_rank() != 0) return;
    const row_totals last = counts.tiles[tile];
    totals->all = {earlier.entries + last.entries, app::larger(earlier.most_bytes, last.most_bytes)};
    totals->giants = atomic_exchange(giants.count, 0);
  }

  [[nodiscard]] __host__ __device__ row_totals sum_tiles(warp w, std::uint32_t count) const {
    row_totals sum{};
    for (auto i = w.thread_rank(); i < count; i += app::warp_lanes) {
      sum = {sum.entries + counts.tiles[i].entries, app::larger(sum.most_bytes, counts.tiles[i].most_bytes)};
    }
    return {w.reduce(sum.entries, cuda::std::plus<>{}), w.reduce(sum.most_bytes, cuda::maximum<>{})};
  }
};

}  // namespace warploom::spgemm
