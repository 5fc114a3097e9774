#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace warploom::io {

/// A sparse matrix in compressed rows. Indices count from zero; each row's columns rise strictly.
/// Stored zeros are entries like any other.
struct csr_matrix {
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  std::vector<std::int32_t> row_offsets{0};  ///< rows + 1 of them
  std::vector<std::int32_t> column_indices;
  std::vector<double> values;

  [[nodiscard]] std::size_t entries() const { return values.size(); }
  bool operator==(const csr_matrix&) const = default;
};

struct matrix_entry {
  std::int32_t row;
  std::int32_t column;
  double value;
};

/// A sparse matrix as a list, in any order and perhaps with duplicates. Empty rows cost it no memory.
struct coordinate_matrix {
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  std::vector<matrix_entry> entries;
};

/// Which rows, or columns, of a larger matrix a csr_matrix holds.
struct axis {
  std::int32_t size = 0;           ///< in the larger matrix
  std::vector<std::int32_t> kept;  ///< rising indices into that; empty means all of them

  [[nodiscard]] bool keeps_all() const { return kept.empty(); }
  [[nodiscard]] std::int32_t kept_count() const { return keeps_all() ? size : static_cast<std::int32_t>(kept.size()); }
  [[nodiscard]] std::int32_t index_at(std::int32_t position) const { return keeps_all() ? position : kept[position]; }
  /// `index` must be a kept one.
  [[nodiscard]] std::int32_t position_of(std::int32_t index) const {
    return keeps_all() ? index : static_cast<std::int32_t>(std::ranges::lower_bound(kept, index) - kept.begin());
  }
  bool operator==(const axis&) const = default;
};

/// Sorts fewer than 2^31 entries, all inside the matrix, into rows. Duplicates are summed in the order given.
csr_matrix to_csr(std::int32_t rows, std::int32_t columns, const std::vector<matrix_entry>& entries);
inline csr_matrix to_csr(const coordinate_matrix& matrix) {
  return to_csr(matrix.rows, matrix.columns, matrix.entries);
}

}  // namespace warploom::io
