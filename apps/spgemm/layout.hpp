// What the stages of a product pass to each other, in device memory.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace warploom::spgemm {

/// Some entries of one row of A.
struct factor_range {
  std::uint32_t first;
  std::uint32_t count;
};

/// A matrix in compressed rows, whose columns rise within each row.
struct csr_view {
  const std::int32_t* row_offsets;
  const std::int32_t* columns;
  const double* values;

  [[nodiscard]] __host__ __device__ factor_range factors_of(std::uint32_t row) const {
    const auto first = static_cast<std::uint32_t>(row_offsets[row]);
    return {first, row_offsets[row + 1] - first};
  }
};

/// C, once its rows have been placed.
struct csr_output {
  const std::int32_t* row_offsets;
  std::int32_t* columns;
  double* values;
};

/// One row of C = A * B, as a work unit.
struct product_row {
  std::uint32_t index;
  std::uint32_t place;  ///< among these units
  factor_range factors;
  std::uint32_t products;      ///< multiplications; they fit, as each takes a different entry of B. A giant has none
  std::uint32_t first_column;  ///< the smallest column of the row of C
  std::uint32_t span;          ///< from there to its largest column, inclusive
  std::uint32_t entries;       ///< its length, once it has been counted
};

/// A row within both of these is short.
inline constexpr std::uint32_t most_short_factors = 16;
inline constexpr std::uint32_t most_short_products = 128;

/// A row with this many factors is a giant whatever its products, since one warp would take too long to count those.
inline constexpr std::uint32_t giant_factors = 1 << 13;

/// A row with one factor is only copied, so it never is one.
__host__ __device__ inline bool is_giant(std::uint32_t factors, std::uint32_t products, std::uint32_t giant_products) {
  return factors >= giant_factors || (factors > 1 && products >= giant_products);
}

/// Rows that one batch leaves to another. Whoever tells the host their count clears it.
struct row_list {
  std::uint32_t* rows;
  std::uint32_t* count;
};

struct alignas(8) bitmap_word {
  std::uint32_t marks;
  std::uint32_t before;  ///< the marks in all earlier words
};

__host__ __device__ inline std::uint32_t words_for(std::uint32_t bits) { return (bits + 31) / 32; }

/// The rows that are cut into pieces. Each has a bitmap of all columns.
struct giant_list : row_list {
  bitmap_word* bitmaps;
  std::uint32_t words;  ///< of each bitmap
  std::uint32_t capacity;
};

/// The rows that share a `row_totals`, and that one unit of `place_rows` handles.
inline constexpr std::uint32_t rows_per_tile = 1024;

/// A summary of counted rows.
struct row_totals {
  std::uint64_t entries;
  std::uint64_t most_bytes;  ///< the most shared memory that it takes to compute one of them
};

struct row_counts {
  std::int32_t* lengths;  ///< of each row of C, where its end will be
  row_totals* tiles;
};

/// What the host learns between batches.
struct product_totals {
  row_totals all;
  std::uint32_t other_rows;  ///< that are not short
  std::uint32_t giants;
};

}  // namespace warploom::spgemm
