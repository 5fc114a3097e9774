// Rows with so many products that one group would keep all others waiting. Each is cut into pieces, which share a
// bitmap in global memory, and add their products straight into C.
#pragma once

#include <warploom/warploom.cuh>

#include <cuda/std/bit>

#include <cstdint>

#include "spgemm/layout.hpp"
#include "spgemm/rows/column_bitmap.cuh"
#include "spgemm/rows/row_products.cuh"

namespace warploom::spgemm {

/// Calls `visit(column, product)` for each product of some factors. A unit takes a stretch of those. If that turns out
/// to have many products, it spawns a unit for each piece of them.
template <class Visit>
struct visit_products {
  using unit = std::uint32_t;
  static constexpr bool portable = true;
  static constexpr std::uint32_t stretch = 256;
  static constexpr std::uint32_t piece_products = 4096;
  static_assert(stretch <= row_products::most_staged);

  csr_view a;
  csr_view b;
  Visit visit;
  factor_range factors;
  std::uint32_t pieces = 0;  ///< of one stretch, if the units are those

  [[nodiscard]] __host__ __device__ std::uint32_t stretches() const { return (factors.count + stretch - 1) / stretch; }

  __host__ __device__ demand needs(unit) const { return {.shared_bytes = row_products::bytes(stretch), .warps = 4}; }

  __host__ __device__ void operator()(group& g, unit index, auto& next) const {
    const bool is_piece = pieces != 0;
    const std::uint32_t skipped = is_piece ? 0 : index * stretch;
    const factor_range own{factors.first + skipped, app::smaller(factors.count - skipped, stretch)};
    row_products products(g, a, b, own);
    const std::uint32_t all_pieces = products.stage_all(g) / piece_products;
    if (!is_piece && all_pieces > 1) return next.spawn_n(visit_products{a, b, visit, own, all_pieces}, all_pieces);
    products.for_each_in_piece(g, is_piece ? index : 0, is_piece ? pieces : 1, visit);
  }
};

struct mark_column {
  column_bitmap bitmap;

  __host__ __device__ void operator()(std::uint32_t column, double) const { bitmap.mark(column); }
};

struct add_product {
  column_bitmap bitmap;
  double* sums;

  __host__ __device__ void operator()(std::uint32_t column, double product) const {
    atomic_add(&sums[bitmap.place_of(column)], product);
  }
};

/// What the tasks whose unit is a giant's place in its list have in common.
struct for_each_giant {
  using unit = std::uint32_t;
  static constexpr bool portable = true;

  csr_view a;
  csr_view b;
  giant_list giants;

  __host__ __device__ demand needs(unit) const { return {.warps = 8}; }

  [[nodiscard]] __host__ __device__ column_bitmap bitmap_of(unit giant) const {
    return {giants.bitmaps + std::size_t{giant} * giants.words, giants.words};
  }

  template <class Visit>
  [[nodiscard]] __host__ __device__ visit_products<Visit> products_of(unit giant, Visit visit) const {
    return {a, b, visit, a.factors_of(giants.rows[giant])};
  }
};

/// Counts a giant's entries, once they are marked.
struct count_giants : for_each_giant {
  row_counts counts;

  __host__ __device__ void operator()(group& g, unit giant) const {
    const std::uint32_t entries = bitmap_of(giant).count_marks(g);
    if (g.thread_rank() + 1 != g.num_threads()) return;
    const std::uint32_t row = giants.rows[giant];
    counts.lengths[row] = static_cast<std::int32_t>(entries);
    atomic_add(&counts.tiles[row / rows_per_tile].entries, std::uint64_t{entries});
  }
};

struct mark_giants : count_giants {
  __host__ __device__ void operator()(group& g, unit giant, auto& next) const {
    bitmap_of(giant).clear(g);
    const auto marking = products_of(giant, mark_column{bitmap_of(giant)});
    next.spawn_n(marking, marking.stretches(), count_giants{*this}, giant);
  }
};

/// Writes the columns that a bitmap marks. Each thread takes a word.
struct list_columns {
  using unit = std::uint32_t;
  static constexpr bool portable = true;

  column_bitmap bitmap;
  std::int32_t* columns;

  [[nodiscard]] __host__ __device__ std::uint32_t units() const { return words_for(bitmap.size); }

  __host__ __device__ demand needs(unit) const { return {}; }

  __host__ __device__ void operator()(group& g, unit index) const {
    const std::uint32_t own = index * app::warp_lanes + g.thread_rank();
    for (bitmap_word word = own < bitmap.size ? bitmap.words[own] : bitmap_word{}; word.marks != 0;) {
      columns[word.before++] = static_cast<std::int32_t>(own * 32 + cuda::std::countr_zero(word.marks));
      word.marks &= word.marks - 1;
    }
  }
};

struct compute_giants : for_each_giant {
  csr_output c;

  __host__ __device__ void operator()(group& g, unit giant, auto& next) const {
    const std::int32_t* offsets = c.row_offsets + giants.rows[giant];
    const std::uint32_t first = offsets[0];
    const std::uint32_t end = offsets[1];
    for (std::uint32_t at = first + g.thread_rank(); at < end; at += g.num_threads()) c.values[at] = 0;
    const list_columns listing{bitmap_of(giant), c.columns + first};
    next.spawn_n(listing, listing.units());
    const auto adding = products_of(giant, add_product{bitmap_of(giant), c.values + first});
    next.spawn_n(adding, adding.stretches());
  }
};

}  // namespace warploom::spgemm
