#pragma once

#include <cstddef>

#include "io/scoring_matrix.hpp"

namespace warploom::align {

io::scoring_matrix blosum62();

/// Scores `match` for equal letters and `mismatch` for all others.
io::scoring_matrix match_matrix(int match, int mismatch);

/// The row and column of `letter`, or of X if the matrix lacks it. Throws if it lacks both.
std::size_t position_of(char letter, const io::scoring_matrix& matrix);

/// A gap of length k costs gap_open + (k - 1) * gap_extend, with 0 <= gap_extend <= gap_open.
struct scoring {
  io::scoring_matrix matrix = blosum62();
  int gap_open = 11;
  int gap_extend = 1;
};

}  // namespace warploom::align
