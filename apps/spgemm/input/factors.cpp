#include "spgemm/input/factors.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

#include "spgemm/reference.hpp"

namespace warploom::spgemm {
namespace {

/// This many unused indices cost too little to be worth a sort.
constexpr std::int64_t most_spare_indices = 1 << 16;

/// The rows or the columns of a matrix's entries.
struct index_use {
  const std::vector<io::matrix_entry>& entries;
  std::int32_t io::matrix_entry::* index;
};

io::axis axis_for(std::int32_t size, std::initializer_list<index_use> uses) {
  std::int64_t entries = 0;
  for (const index_use& use : uses) entries += std::ssize(use.entries);
  if (size <= entries + most_spare_indices) return {size};

  std::vector<std::int32_t> kept{0};  // never empty, which would keep all
  for (const index_use& use : uses) {
    for (const io::matrix_entry& entry : use.entries) kept.push_back(entry.*use.index);
  }
  std::ranges::sort(kept);
  kept.erase(std::unique(kept.begin(), kept.end()), kept.end());
  return {size, std::move(kept)};
}

io::csr_matrix compress(const io::coordinate_matrix& matrix, const io::axis& rows, const io::axis& columns) {
  if (rows.keeps_all() && columns.keeps_all()) return io::to_csr(matrix);
  std::vector<io::matrix_entry> entries = matrix.entries;
  for (io::matrix_entry& entry : entries) {
    entry.row = rows.position_of(entry.row);
    entry.column = columns.position_of(entry.column);
  }
  return io::to_csr(rows.kept_count(), columns.kept_count(), entries);
}

}  // namespace

factors make_factors(const io::coordinate_matrix& a, const io::coordinate_matrix& b) {
  require_matching_shapes(a, b);
  constexpr auto row = &io::matrix_entry::row;
  constexpr auto column = &io::matrix_entry::column;
  const io::axis inner = axis_for(a.columns, {{a.entries, column}, {b.entries, row}});
  factors made{.rows = axis_for(a.rows, {{a.entries, row}}), .columns = axis_for(b.columns, {{b.entries, column}})};

  made.a = compress(a, made.rows, inner);
  const bool b_is_a = &a == &b && made.rows == inner && inner == made.columns;
  if (!b_is_a) made.distinct_b = compress(b, inner, made.columns);
  return made;
}

io::coordinate_matrix transpose(io::coordinate_matrix matrix) {
  std::swap(matrix.rows, matrix.columns);
  for (io::matrix_entry& entry : matrix.entries) std::swap(entry.row, entry.column);
  return matrix;
}

}  // namespace warploom::spgemm
