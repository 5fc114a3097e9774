#include "spgemm/input/demo_matrix.hpp"

#include <random>
#include <utility>
#include <vector>

namespace warploom::spgemm {

io::coordinate_matrix demo_matrix(std::int32_t rows, std::uint64_t seed) {
  constexpr int links_per_row = 4;
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> weight(-1, 1);
  std::vector<io::matrix_entry> entries;
  for (std::int32_t row = 0; row < rows; ++row) {
    entries.push_back({row, row, weight(random)});
    // Preferential attachment: the row of a random entry is likely to be a long one.
    const std::size_t earlier = entries.size();
    for (int link = 0; link < links_per_row; ++link) {
      const std::int32_t other = entries[random() % earlier].row;
      entries.push_back({row, other, weight(random)});
      entries.push_back({other, row, weight(random)});
    }
  }
  return {rows, rows, std::move(entries)};
}

}  // namespace warploom::spgemm
