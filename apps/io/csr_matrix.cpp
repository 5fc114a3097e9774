#include "io/csr_matrix.hpp"

#include <algorithm>
#include <numeric>

namespace warploom::io {

csr_matrix to_csr(std::int32_t rows, std::int32_t columns, const std::vector<matrix_entry>& entries) {
  csr_matrix matrix{.rows = rows, .columns = columns};
  std::vector<std::int32_t>& offsets = matrix.row_offsets;
  offsets.assign(static_cast<std::size_t>(rows) + 1, 0);

  // A counting sort by row. Scattering moves each offset from its row's start to its end.
  for (const matrix_entry& entry : entries) ++offsets[entry.row];
  std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), 0);
  std::vector<std::pair<std::int32_t, std::int32_t>> by_row(entries.size());  // column, position in `entries`
  for (std::int32_t i = 0; i < std::ssize(entries); ++i) by_row[offsets[entries[i].row]++] = {entries[i].column, i};

  matrix.column_indices.reserve(entries.size());
  matrix.values.reserve(entries.size());
  auto first = by_row.begin();
  for (std::int32_t row = 0; row < rows; ++row) {
    const auto last = by_row.begin() + offsets[row];
    offsets[row] = static_cast<std::int32_t>(matrix.entries());
    std::sort(first, last);
    for (auto entry = first; entry != last; ++entry) {
      const auto [column, position] = *entry;
      if (entry != first && column == matrix.column_indices.back()) {
        matrix.values.back() += entries[position].value;
      } else {
        matrix.column_indices.push_back(column);
        matrix.values.push_back(entries[position].value);
      }
    }
    first = last;
  }
  offsets[rows] = static_cast<std::int32_t>(matrix.entries());
  return matrix;
}

}  // namespace warploom::io
