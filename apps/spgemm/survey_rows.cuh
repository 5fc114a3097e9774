// The first batch of a product.
#pragma once

#include <warploom/warploom.cuh>

#include <cuda/functional>
#include <cuda/std/functional>

#include <cstdint>

#include "common/device_math.cuh"
#include "spgemm/layout.hpp"

namespace warploom::spgemm {

/// Makes the units of the later batches: finds each row's number of products and its range of columns.
struct survey_rows {
  using unit = std::uint32_t;
  static constexpr bool portable = true;

  csr_view a;
  csr_view b;  ///< has at least one entry
  product_row* rows;
  row_totals* tiles;

  __host__ __device__ demand needs(unit) const { return {}; }

  __host__ __device__ void operator()(group& g, unit index) const {
    const std::uint32_t first = a.row_offsets[index];
    const std::uint32_t end = a.row_offsets[index + 1];
    std::uint32_t products = 0;
    std::int32_t lowest = INT32_MAX;
    std::int32_t highest = 0;
    // Three loads depend on each other, so a long row keeps several such chains in flight.
    constexpr unsigned depth = 4;
    for (std::uint32_t next = first + g.thread_rank(); next < end; next += depth * app::warp_lanes) {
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
    warp w = g.warp();
    products = w.reduce(products, cuda::std::plus<>{});
    lowest = w.reduce(lowest, cuda::minimum<>{});
    highest = w.reduce(highest, cuda::maximum<>{});
    if (g.thread_rank() != 0) return;
    const std::uint32_t span = products == 0 ? 0 : highest - lowest + 1;
    rows[index] = {index, first, end - first, products, static_cast<std::uint32_t>(lowest), span, 0};
    if (index % rows_per_tile == 0) tiles[index / rows_per_tile] = {};
  }
};

}  // namespace warploom::spgemm
