// Seeded square matrices, for runs without a file.
#pragma once

#include <cstdint>

#include "io/csr_matrix.hpp"

namespace warploom::spgemm {

/// Like that of a social network: most rows have a few entries, and some have hundreds.
io::coordinate_matrix demo_matrix(std::int32_t rows, std::uint64_t seed);

/// The points that a stencil may have: 3 on a line, 5 and 9 on a square grid, 7 and 27 on a cubic one.
bool is_stencil(int points);

/// A row for each node of a grid with `side` nodes along each axis: -1 for each neighbour, and `points` - 1 for the
/// node itself. With 3, 5 or 7 points that is the Poisson matrix. Throws std::length_error for 2^31 entries or more.
io::coordinate_matrix stencil_matrix(int points, std::int32_t side);

/// An R-MAT graph of 2^`scale` vertices, with Graph500's probabilities (0.57, 0.19, 0.19, 0.05). It draws
/// `edges_a_vertex` edges for each vertex, and each adds 1. Throws std::length_error for 2^31 edges or more.
io::coordinate_matrix rmat_matrix(int scale, int edges_a_vertex, std::uint64_t seed);

}  // namespace warploom::spgemm
