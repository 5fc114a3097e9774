// The first batch for rows that are not known to be short.
#pragma once

#include <warploom/warploom.cuh>

#include <cuda/functional>
#include <cuda/std/functional>

#include <cstdint>

#include "common/device_math.cuh"
#include "spgemm/layout.hpp"

namespace warploom::spgemm {

/// Makes the units of the later batches: finds each row's number of products and its range of columns. It lists
/// the giants, and leaves those batches nothing of them.
struct survey_rows {
  using unit = std::uint32_t;
  static constexpr bool portable = true;

  csr_view a;
  csr_view b;                   ///< has at least one entry
  const std::uint32_t* listed;  ///< the row of each unit, or null for all rows
  product_row* rows;
  row_counts counts;
  giant_list giants;
  std::uint32_t giant_products;  ///< the fewest that make a giant

  __host__ __device__ demand needs(unit) const { return {}; }

  __host__ __device__ void operator()(group& g, unit place) const {
    const std::uint32_t index = listed != nullptr ? listed[place] : place;
    product_row row{index, place, a.factors_of(index)};
    if (row.factors.count < giant_factors || !add_giant(g.warp(), index)) {
      measure(g.warp(), row);
      if (is_giant(row.factors.count, row.products, giant_products) && add_giant(g.warp(), index)) row.products = 0;
    }
    if (g.thread_rank() != 0) return;
    rows[place] = row;
    counts.lengths[index] = 0;
    if (listed == nullptr && index % rows_per_tile == 0) counts.tiles[index / rows_per_tile] = {};
  }

  /// Returns whether the list had room. Collective.
  [[nodiscard]] __host__ __device__ bool add_giant(warp w, std::uint32_t index) const {
    const std::uint32_t place = w.shfl(w.thread_rank() == 0 ? atomic_add(giants.count, 1) : 0, 0);
    if (w.thread_rank() == 0 && place < giants.capacity) giants.rows[place] = index;
    if (w.thread_rank() == 0 && place >= giants.capacity) atomic_min(giants.count, giants.capacity);
    return place < giants.capacity;
  }

  /// Collective.
  __host__ __device__ void measure(warp w, product_row& row) const {
    const std::uint32_t first = row.factors.first;
    const std::uint32_t end = first + row.factors.count;
    std::uint32_t products = 0;
    std::int32_t lowest = INT32_MAX;
    std::int32_t highest = 0;
    // Three loads depend on each other, so a long row keeps several such chains in flight.
    constexpr unsigned depth = 4;
    for (std::uint32_t next = first + w.thread_rank(); next < end; next += depth * app::warp_lanes) {
      std::int32_t starts[depth];
      std::int32_t stops[depth];
      for (unsigned i = 0; i < depth; ++i) {
        const std::int32_t* offsets = b.row_offsets + a.columns[app::smaller(next + i * app::warp_lanes, end - 1)];
        starts[i] = offsets[0];
        stops[i] = offsets[next + i * app::warp_lanes < end ? 1 : 0];
      }
      for (unsigned i = 0; i < depth; ++i) {
        const bool any = starts[i] < stops[i];
        products += stops[i] - starts[i];
        const std::int32_t low = b.columns[any ? starts[i] : 0];
        const std::int32_t high = b.columns[any ? stops[i] - 1 : 0];
        lowest = app::smaller(lowest, any ? low : INT32_MAX);
        highest = app::larger(highest, any ? high : 0);
      }
    }
    row.products = w.reduce(products, cuda::std::plus<>{});
    row.first_column = w.reduce(lowest, cuda::minimum<>{});
    highest = w.reduce(highest, cuda::maximum<>{});
    row.span = row.products == 0 ? 0 : highest - row.first_column + 1;
  }
};

}  // namespace warploom::spgemm
