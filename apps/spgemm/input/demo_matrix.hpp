#pragma once

#include <cstdint>

#include "io/csr_matrix.hpp"

namespace warploom::spgemm {

/// A seeded square matrix like that of a social network: most rows have a few entries, and some have hundreds.
io::coordinate_matrix demo_matrix(std::int32_t rows, std::uint64_t seed);

}  // namespace warploom::spgemm
