#include "spgemm/extremes.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include "spgemm/layout.hpp"
#include "spgemm/reference.hpp"

namespace warploom::spgemm {
namespace {

std::vector<std::uint32_t> products_by_row(const io::csr_matrix& a, const io::csr_matrix& b) {
  std::vector<std::uint32_t> products(a.rows);
  for (std::int32_t row = 0; row < a.rows; ++row) {
    for (std::int32_t at = a.row_offsets[row]; at < a.row_offsets[row + 1]; ++at) {
      products[row] += b.row_offsets[a.column_indices[at] + 1] - b.row_offsets[a.column_indices[at]];
    }
  }
  return products;
}

}  // namespace

extremes find_extremes(const io::csr_matrix& a, const io::csr_matrix& b) {
  require_matching_shapes(a, b);
  const std::vector<std::uint32_t> products = products_by_row(a, b);
  const std::uint64_t total = std::accumulate(products.begin(), products.end(), std::uint64_t{0});
  // One group gets through about this part of all products while the GPU does the rest.
  constexpr std::uint64_t parts = 128;
  constexpr std::uint64_t fewest_of_a_giant = 1 << 16;
  extremes found;
  found.giant_products = std::clamp<std::uint64_t>(total / parts, fewest_of_a_giant, UINT32_MAX);

  std::int32_t short_rows = 0;
  for (std::int32_t row = 0; row < a.rows; ++row) {
    const auto factors = static_cast<std::uint32_t>(a.row_offsets[row + 1] - a.row_offsets[row]);
    short_rows += factors <= most_short_factors && products[row] <= most_short_products ? 1 : 0;
    found.giants += is_giant(factors, products[row], found.giant_products) ? 1 : 0;
  }

  constexpr std::int32_t fewest_short = 1 << 14;
  found.many_short = short_rows >= fewest_short && short_rows >= a.rows - short_rows;
  constexpr std::size_t bitmap_bytes = 64 << 20;
  const std::size_t each = std::max(words_for(b.columns), 1U) * sizeof(bitmap_word);
  found.giants = std::min<std::size_t>(found.giants, bitmap_bytes / each);
  return found;
}

}  // namespace warploom::spgemm
