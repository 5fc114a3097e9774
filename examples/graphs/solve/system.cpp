#include "solve/system.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

namespace solve {
namespace {

namespace io = warploom::io;

bool has_full_diagonal(const io::csr_matrix& matrix) {
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    const std::int32_t last = matrix.row_offsets[row + 1] - 1;
    if (last < matrix.row_offsets[row] || matrix.column_indices[last] != row || matrix.values[last] == 0) return false;
  }
  return true;
}

}  // namespace

triangular_system make_system(io::coordinate_matrix matrix) {
  if (matrix.rows != matrix.columns || matrix.rows == 0) {
    throw std::runtime_error("the matrix is " + std::to_string(matrix.rows) + " x " + std::to_string(matrix.columns) +
                             ", and a solve needs a square one");
  }
  triangular_system made{io::to_csr(matrix), std::vector<double>(matrix.rows)};
  for (std::int32_t row = 0; row < matrix.rows; ++row) made.right_side[row] = 1 + row % 7;
  made.is_as_given = has_full_diagonal(made.lower);
  if (made.is_as_given) return made;

  std::erase_if(matrix.entries, [](const io::matrix_entry& each) { return each.column >= each.row; });
  std::vector<double> weights(matrix.rows, 1);
  for (const io::matrix_entry& each : matrix.entries) weights[each.row] += std::abs(each.value);
  for (std::int32_t row = 0; row < matrix.rows; ++row) matrix.entries.push_back({row, row, weights[row]});
  made.lower = io::to_csr(matrix);
  return made;
}

io::coordinate_matrix grid_matrix(std::int32_t side) {
  io::coordinate_matrix matrix{side * side, side * side, {}};
  for (std::int32_t point = 0; point < matrix.rows; ++point) {
    if (point >= side) matrix.entries.push_back({point, point - side, -1});
    if (point % side != 0) matrix.entries.push_back({point, point - 1, -1});
    matrix.entries.push_back({point, point, 4});
  }
  return matrix;
}

std::vector<matrix_row> list_rows(const io::csr_matrix& lower) {
  std::vector<matrix_row> rows(lower.rows);
  for (std::int32_t row = 0; row < lower.rows; ++row) {
    rows[row] = {row, lower.row_offsets[row], lower.row_offsets[row + 1] - 1};
  }
  return rows;
}

std::vector<double> solve_serially(const triangular_system& problem) {
  const io::csr_matrix& lower = problem.lower;
  std::vector<double> solution = problem.right_side;
  for (const matrix_row row : list_rows(lower)) {
    for (std::int32_t at = row.first; at < row.diagonal; ++at) {
      solution[row.index] -= lower.values[at] * solution[lower.column_indices[at]];
    }
    solution[row.index] /= lower.values[row.diagonal];
    if (!std::isfinite(solution[row.index])) {
      throw std::runtime_error("the solution is not finite from row " + std::to_string(row.index + 1) + " on");
    }
  }
  return solution;
}

bool agree(std::span<const double> one, std::span<const double> other) {
  const double largest = std::abs(std::ranges::max(other, {}, [](double each) { return std::abs(each); }));
  return std::ranges::equal(one, other, [&](double a, double b) { return std::abs(a - b) <= 1e-9 * largest; });
}

}  // namespace solve
