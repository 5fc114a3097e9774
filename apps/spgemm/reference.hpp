// Plain sparse algebra on the host: to prepare inputs, and to check results.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/csr_matrix.hpp"

namespace warploom::spgemm {

/// Throws std::invalid_argument, naming both shapes, unless A * B exists.
void require_matching_shapes(const io::csr_matrix& a, const io::csr_matrix& b);
void require_matching_shapes(const io::coordinate_matrix& a, const io::coordinate_matrix& b);

/// The multiplications in A * B.
std::uint64_t count_products(const io::csr_matrix& a, const io::csr_matrix& b);

struct matrix_norms {
  double sum;
  double frobenius;
};
matrix_norms norms_of(const io::csr_matrix& matrix);

/// A * B computed one product after another, with the rounding error that another order of summation may add.
class reference_product {
 public:
  reference_product(const io::csr_matrix& a, const io::csr_matrix& b);

  [[nodiscard]] const io::csr_matrix& matrix() const { return matrix_; }

  /// Describes the first place where two versions of this product differ by more than rounding explains, or where
  /// either has other entries than it should. Empty if there is none.
  [[nodiscard]] std::optional<std::string> difference(const io::csr_matrix& one, const io::csr_matrix& other) const;

 private:
  io::csr_matrix matrix_;
  std::vector<double> tolerances_;  // one for each entry
};

}  // namespace warploom::spgemm
