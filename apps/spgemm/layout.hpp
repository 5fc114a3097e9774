// What the stages of a product pass to each other, in device memory.
#pragma once

#include <cstdint>

namespace warploom::spgemm {

/// A matrix in compressed rows, whose columns rise within each row.
struct csr_view {
  const std::int32_t* row_offsets;
  const std::int32_t* columns;
  const double* values;
};

/// One row of C = A * B, as a work unit.
struct product_row {
  std::uint32_t index;
  std::uint32_t first_factor;  ///< where the row of A starts
  std::uint32_t factors;       ///< its length
  std::uint32_t products;      ///< multiplications; they fit, as each takes a different entry of B
  std::uint32_t first_column;  ///< the smallest column of the row of C
  std::uint32_t span;          ///< from there to its largest column, inclusive
  std::uint32_t entries;       ///< its length, once it has been counted
};

/// The rows that share a `row_totals`, and that one unit of `place_rows` handles.
inline constexpr std::uint32_t rows_per_tile = 1024;

/// A summary of counted rows.
struct row_totals {
  std::uint64_t entries;
  std::uint64_t most_bytes;  ///< the most shared memory that it takes to compute one of them
};

}  // namespace warploom::spgemm
