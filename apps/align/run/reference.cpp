#include "align/run/reference.hpp"

#include <algorithm>
#include <vector>

namespace warploom::align {

std::int64_t reference_score(std::string_view query, std::string_view target, const scoring& rules) {
  std::vector<std::size_t> columns;
  for (const char letter : target) columns.push_back(position_of(letter, rules.matrix));

  std::vector<std::int64_t> above(target.size(), 0);
  std::vector<std::int64_t> gap_down(target.size(), -rules.gap_open);
  std::int64_t best = 0;
  for (const char letter : query) {
    const std::size_t row = position_of(letter, rules.matrix);
    std::int64_t diagonal = 0;
    std::int64_t left = 0;
    std::int64_t gap_right = -rules.gap_open;
    for (std::size_t j = 0; j < target.size(); ++j) {
      gap_down[j] = std::max(gap_down[j] - rules.gap_extend, above[j] - rules.gap_open);
      gap_right = std::max(gap_right - rules.gap_extend, left - rules.gap_open);
      left = std::max({std::int64_t{0}, diagonal + rules.matrix.at(row, columns[j]), gap_down[j], gap_right});
      diagonal = above[j];
      above[j] = left;
      best = std::max(best, left);
    }
  }
  return best;
}

}  // namespace warploom::align
