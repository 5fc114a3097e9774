#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/line_reader.hpp"

namespace warploom::io {

/// No score lies further from zero than this.
inline constexpr int largest_score = 1'000'000;

/// The score of each letter against each other. It need not be symmetric: rows are the query's letters.
struct scoring_matrix {
  std::string letters;      ///< distinct, from A to Z and *
  std::vector<int> scores;  ///< row after row, both ways in the order of `letters`

  [[nodiscard]] int at(std::size_t row, std::size_t column) const { return scores[row * letters.size() + column]; }
  bool operator==(const scoring_matrix&) const = default;
};

/// Parses NCBI's format: a row of letters, then a row of scores for each. `name` is for messages. Throws input_error.
scoring_matrix parse_scoring_matrix(std::string_view text, const std::string& name);

}  // namespace warploom::io
