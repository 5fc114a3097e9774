// The two batches that do the work of a product, one unit a row: count its entries, then compute them.
#pragma once

#include <warploom/warploom.cuh>

#include <cuda/std/bit>

#include <cstddef>
#include <cstdint>

#include "spgemm/layout.hpp"
#include "spgemm/rows/bitmap_accumulator.cuh"
#include "spgemm/rows/hash_accumulator.cuh"
#include "spgemm/rows/row_products.cuh"

namespace warploom::spgemm {

/// Gives a row as many warps as keep its time near that of a small one, and as would idle for its memory. Wide units
/// start first, so it needs no cost. Half a block is the most: a group of all 32 warps has to wait for its SM to empty.
__host__ __device__ inline std::uint32_t warps_for(std::size_t bytes, std::uint32_t products,
                                                   std::uint32_t products_per_warp) {
  constexpr std::size_t bytes_per_warp = 7000;
  const std::size_t beyond_first = app::larger<std::size_t>(products / products_per_warp, bytes / bytes_per_warp);
  return cuda::std::bit_ceil(static_cast<std::uint32_t>(app::smaller<std::size_t>(beyond_first + 1, 16)));
}

/// Such a row is one row of B times a number, or empty, and needs no accumulator.
__host__ __device__ inline bool is_copy(const product_row& row) { return row.factors.count == 1 || row.products == 0; }

/// Writes each row of C, in an accumulator of just that row's size.
struct compute_rows {
  using unit = product_row;
  static constexpr bool portable = true;
  static constexpr bool may_spill = true;

  csr_view a;
  csr_view b;
  csr_output c;

  __host__ __device__ static std::size_t bytes(const unit& row) {
    if (is_copy(row)) return 0;
    return row_products::bytes(row.factors.count) + (bitmap_accumulator::suits(row.span, row.entries)
                                                         ? bitmap_accumulator::bytes_to_compute(row)
                                                         : hash_accumulator::bytes_to_compute(row));
  }

  __host__ __device__ static demand demand_of(std::size_t bytes, std::uint32_t products) {
    // A second warp brings barriers with it, which a few hundred more products do not repay.
    return {.shared_bytes = bytes, .warps = warps_for(bytes, products < 768 ? 0 : products, 512)};
  }

  __host__ __device__ demand needs(unit row) const { return demand_of(bytes(row), row.products); }

  __host__ __device__ void operator()(group& g, unit row) const {
    if (row.products == 0) return;
    const std::int32_t first = c.row_offsets[row.index];
    if (is_copy(row)) return copy(g, row, first);
    row_products products(g, a, b, row.factors);
    if (bitmap_accumulator::suits(row.span, row.entries)) {
      bitmap_accumulator::compute(g, row, products, c.columns + first, c.values + first);
    } else {
      hash_accumulator::compute(g, row, products, c.columns + first, c.values + first);
    }
  }

  __host__ __device__ void copy(group& g, const unit& row, std::uint32_t to) const {
    const double factor = a.values[row.factors.first];
    const std::uint32_t from = b.row_offsets[a.columns[row.factors.first]];
    for (auto i = g.thread_rank(); i < row.entries; i += g.num_threads()) {
      const std::int32_t column = b.columns[from + i];
      c.values[to + i] = factor * b.values[from + i];
      c.columns[to + i] = column;
    }
  }
};

/// Counts the entries of each row of C.
struct count_rows {
  using unit = product_row;
  static constexpr bool portable = true;
  static constexpr bool may_spill = true;

  csr_view a;
  csr_view b;
  product_row* rows;
  row_counts counts;

  /// No row of a matrix this wide needs more: a hash table is chosen only where it is smaller than the bitmap.
  static std::size_t most_bytes(std::uint32_t columns) {
    return row_products::bytes(UINT32_MAX) + bitmap_accumulator::bytes_to_count(columns);
  }

  __host__ __device__ static demand demand_of(std::size_t bytes, std::uint32_t products) {
    return {.shared_bytes = bytes, .warps = warps_for(bytes, products, 2048)};
  }

  __host__ __device__ demand needs(unit row) const {
    if (is_copy(row)) return {};
    const std::size_t accumulator = bitmap_accumulator::suits(row.span, row.products)
                                        ? bitmap_accumulator::bytes_to_count(row.span)
                                        : hash_accumulator::bytes_to_count(row);
    return demand_of(row_products::bytes(row.factors.count) + accumulator, row.products);
  }

  __host__ __device__ void operator()(group& g, unit row) const {
    row.entries = row.products;
    if (!is_copy(row)) {
      row_products products(g, a, b, row.factors);
      const std::uint32_t found = bitmap_accumulator::suits(row.span, row.products)
                                      ? bitmap_accumulator::count(g, row, products)
                                      : hash_accumulator::count(g, row, products);
      row.entries = g.reduce(found, cuda::std::plus<>{});
    }
    if (g.thread_rank() != 0 || row.entries == 0) return;
    rows[row.place].entries = row.entries;
    counts.lengths[row.index] = static_cast<std::int32_t>(row.entries);
    row_totals& tile = counts.tiles[row.index / rows_per_tile];
    atomic_add(&tile.entries, std::uint64_t{row.entries});
    atomic_max(&tile.most_bytes, std::uint64_t{compute_rows::bytes(row)});
  }
};

}  // namespace warploom::spgemm
