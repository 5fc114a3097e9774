// Whether a product has rows at either extreme. That picks the runtime's tasks, and sizes its lists.
#pragma once

#include <cstdint>

#include "io/csr_matrix.hpp"

namespace warploom::spgemm {

struct extremes {
  bool many_short = false;           ///< enough to win back the batches that short rows take
  std::uint32_t giant_products = 0;  ///< the fewest that make a row a giant
  std::uint32_t giants = 0;          ///< as far as their bitmaps have room; any others stay ordinary rows

  [[nodiscard]] bool any() const { return many_short || giants != 0; }
};

/// Throws std::invalid_argument if the shapes do not match.
extremes find_extremes(const io::csr_matrix& a, const io::csr_matrix& b);

}  // namespace warploom::spgemm
