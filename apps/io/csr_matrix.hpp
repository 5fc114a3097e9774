#pragma once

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

/// Sorts fewer than 2^31 entries, all inside the matrix, into rows. Duplicates are summed in the order given.
csr_matrix to_csr(std::int32_t rows, std::int32_t columns, const std::vector<matrix_entry>& entries);

}  // namespace warploom::io
