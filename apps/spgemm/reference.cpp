#include "spgemm/reference.hpp"

#include <cmath>
#include <limits>
#include <map>
#include <sstream>
#include <stdexcept>

namespace warploom::spgemm {
namespace {

template <class Matrix>
std::string shape_of(const Matrix& matrix) {
  return std::to_string(matrix.rows) + " x " + std::to_string(matrix.columns);
}

template <class Matrix>
void require_product(const Matrix& a, const Matrix& b) {
  if (a.columns == b.rows) return;
  throw std::invalid_argument("cannot multiply a " + shape_of(a) + " matrix by a " + shape_of(b) +
                              " matrix: the columns of the first must equal the rows of the second");
}

struct running_sum {
  double value = 0;
  double magnitude = 0;
  int terms = 0;

  void add(double term) {
    value += term;
    magnitude += std::abs(term);
    ++terms;
  }
  /// The classic bound for a sum in any order, doubled because both sides round.
  [[nodiscard]] double tolerance() const { return terms * std::numeric_limits<double>::epsilon() * magnitude; }
};

/// Where terms overflow, the order of summation decides between infinity, NaN and a finite sum.
bool within(double one, double other, double tolerance) {
  return !std::isfinite(tolerance) || std::abs(one - other) <= tolerance;
}

}  // namespace

void require_matching_shapes(const io::csr_matrix& a, const io::csr_matrix& b) { require_product(a, b); }

void require_matching_shapes(const io::coordinate_matrix& a, const io::coordinate_matrix& b) { require_product(a, b); }

std::uint64_t count_products(const io::csr_matrix& a, const io::csr_matrix& b) {
  std::uint64_t products = 0;
  for (const std::int32_t k : a.column_indices) products += b.row_offsets[k + 1] - b.row_offsets[k];
  return products;
}

matrix_norms norms_of(const io::csr_matrix& matrix) {
  long double sum = 0;
  long double squares = 0;
  for (const long double value : matrix.values) {
    sum += value;
    squares += value * value;
  }
  return {static_cast<double>(sum), static_cast<double>(std::sqrt(squares))};
}

reference_product::reference_product(const io::csr_matrix& a, const io::csr_matrix& b)
    : matrix_{.rows = a.rows, .columns = b.columns} {
  require_matching_shapes(a, b);
  for (std::int32_t row = 0; row < a.rows; ++row) {
    std::map<std::int32_t, running_sum> sums;
    for (auto i = a.row_offsets[row]; i < a.row_offsets[row + 1]; ++i) {
      const std::int32_t k = a.column_indices[i];
      for (auto j = b.row_offsets[k]; j < b.row_offsets[k + 1]; ++j) {
        sums[b.column_indices[j]].add(a.values[i] * b.values[j]);
      }
    }
    for (const auto& [column, sum] : sums) {
      matrix_.column_indices.push_back(column);
      matrix_.values.push_back(sum.value);
      tolerances_.push_back(sum.tolerance());
    }
    matrix_.row_offsets.push_back(static_cast<std::int32_t>(matrix_.entries()));
  }
}

std::optional<std::string> reference_product::difference(const io::csr_matrix& one, const io::csr_matrix& other) const {
  for (const io::csr_matrix* version : {&one, &other}) {
    if (shape_of(*version) != shape_of(matrix_)) return "the shape is " + shape_of(*version);
    if (version->row_offsets != matrix_.row_offsets) return "the rows have the wrong lengths";
    if (version->column_indices != matrix_.column_indices) return "entries lie in the wrong columns";
  }
  for (std::int32_t row = 0; row < matrix_.rows; ++row) {
    for (auto i = matrix_.row_offsets[row]; i < matrix_.row_offsets[row + 1]; ++i) {
      if (within(one.values[i], other.values[i], tolerances_[i])) continue;
      std::ostringstream text;
      text.precision(std::numeric_limits<double>::max_digits10);
      text << "entry (" << row + 1 << ", " << matrix_.column_indices[i] + 1 << ") is " << one.values[i] << " against "
           << other.values[i];
      return text.str();
    }
  }
  return std::nullopt;
}

}  // namespace warploom::spgemm
