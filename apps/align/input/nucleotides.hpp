// The letters of DNA and RNA: how they score, and how to tell them from a protein's.
#pragma once

#include <span>
#include <string>

#include "io/scoring_matrix.hpp"
#include "io/sequences.hpp"

namespace warploom::align {

/// Scores `match` for equal bases, of which U is T, and `mismatch` for all else. So N and the other
/// codes for an uncertain base do not even match themselves.
io::scoring_matrix nucleotide_matrix(int match, int mismatch);

/// Whether it has no letter that only proteins use.
bool is_for_nucleotides(const io::scoring_matrix& matrix);

/// Whether nine in ten of the first letters are a base or N. A handful of letters never does.
bool looks_like_nucleotides(std::span<const io::sequence> records);

/// Throws io::input_error for a letter that `nucleotide_matrix` lacks. `name` is for the message.
void require_nucleotides(std::span<const io::sequence> records, const std::string& name);

}  // namespace warploom::align
