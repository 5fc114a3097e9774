// The problem: L x = b, for a sparse lower triangular L.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/csr_matrix.hpp"

namespace solve {

struct triangular_system {
  warploom::io::csr_matrix lower;  ///< each row ends with its diagonal, which is not zero
  std::vector<double> right_side;
  bool is_as_given;  ///< the matrix was such a triangle already
};

/// Of any other square matrix it takes what lies below the diagonal, and adds a diagonal that outweighs each row.
triangular_system make_system(warploom::io::coordinate_matrix matrix);

/// Each point of a square grid depends on its left and upper neighbours, as in an incomplete factorisation.
warploom::io::coordinate_matrix grid_matrix(std::int32_t side);

std::vector<double> solve_serially(const triangular_system& problem);

/// Whether two solutions differ by no more than the order of their sums explains.
bool agree(std::span<const double> one, std::span<const double> other);

/// A system's arrays, in the memory of whichever back end solves it.
struct system_arrays {
  const std::int32_t* columns;
  const double* values;
  const double* right_side;
  double* solution;
};

/// A row, and where its entries lie.
struct matrix_row {
  std::int32_t index;
  std::int32_t first;
  std::int32_t diagonal;
};

std::vector<matrix_row> list_rows(const warploom::io::csr_matrix& lower);

}  // namespace solve
