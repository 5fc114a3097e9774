#pragma once

#include <optional>

#include "io/csr_matrix.hpp"

namespace warploom::spgemm {

/// A and B in compressed rows. A dimension that is far longer than its entries need has lost the indices that none of
/// them uses, so that time and memory follow the entries, whatever size a file declares.
struct factors {
  io::csr_matrix a;
  std::optional<io::csr_matrix> distinct_b;
  io::axis rows;     ///< of the product
  io::axis columns;  ///< of the product

  [[nodiscard]] const io::csr_matrix& b() const { return distinct_b ? *distinct_b : a; }
};

/// `b` may be `a` itself. Throws std::invalid_argument, naming both shapes, unless A * B exists.
factors make_factors(const io::coordinate_matrix& a, const io::coordinate_matrix& b);

io::coordinate_matrix transpose(io::coordinate_matrix matrix);

}  // namespace warploom::spgemm
