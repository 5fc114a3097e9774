// Products of every shape, on both back ends, entry by entry against the reference.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

#include "spgemm/input/generators.hpp"
#include "spgemm/reference.hpp"
#include "spgemm/sparse_product.hpp"
#include "support/fixture.hpp"

namespace warploom::spgemm {
namespace {

using io::csr_matrix;
using testing::ElementsAre;

/// Row i has up to `lengths[i]` entries, in random ones of `choices` columns that lie `stride` apart.
csr_matrix random_rows(const std::vector<int>& lengths, int choices, int stride = 1) {
  std::mt19937 random(lengths.size() + choices);
  std::uniform_real_distribution<double> value(-1, 1);
  std::vector<io::matrix_entry> entries;
  for (int row = 0; row < std::ssize(lengths); ++row) {
    for (int i = 0; i < lengths[row]; ++i) entries.push_back({row, int(random() % choices) * stride, value(random)});
  }
  return io::to_csr(static_cast<int>(lengths.size()), (choices - 1) * stride + 1, entries);
}

/// A matrix whose entries are all stored.
csr_matrix full(int rows, int columns) {
  std::vector<io::matrix_entry> entries(rows * columns);
  for (int i = 0; i < rows * columns; ++i) entries[i] = {i / columns, i % columns, 1.0 + i % 7};
  return io::to_csr(rows, columns, entries);
}

class spgemm_product : public test::backend_test {
 protected:
  /// Multiplies twice, since the second time reuses every buffer.
  csr_matrix checked(const csr_matrix& a, const csr_matrix& b) {
    const reference_product reference(a, b);
    sparse_product multiplier(GetParam(), a, b);
    shared_limit = multiplier.info().max_shared_bytes;
    csr_matrix c;
    for (int round = 0; round < 2; ++round) {
      multiplier.compute();
      c = multiplier.result();
      EXPECT_EQ(reference.difference(c, reference.matrix()).value_or(""), "") << "round " << round;
    }
    return c;
  }

  std::size_t shared_limit = 0;
};
WARPLOOM_TEST_ON_BOTH(spgemm_product);

TEST_P(spgemm_product, keeps_cancelled_and_stored_zeros) {
  const csr_matrix a = io::to_csr(3, 2, {{0, 0, 1}, {0, 1, -1}, {2, 1, 0}});
  const csr_matrix b = io::to_csr(2, 4, {{0, 3, 5}, {0, 1, 2}, {1, 3, 5}, {1, 0, 7}});
  const csr_matrix c = checked(a, b);
  EXPECT_THAT(c.row_offsets, ElementsAre(0, 3, 3, 5));
  EXPECT_THAT(c.column_indices, ElementsAre(0, 1, 3, 0, 3));
  EXPECT_THAT(c.values, ElementsAre(-7, 2, 0, 0, 0));
}

TEST_P(spgemm_product, of_empty_matrices) {
  EXPECT_EQ(checked(io::to_csr(0, 3, {}), full(3, 2)).columns, 2);
  EXPECT_EQ(checked(io::to_csr(3, 0, {}), io::to_csr(0, 4, {})).entries(), 0);
  EXPECT_EQ(checked(full(2, 3), io::to_csr(3, 5, {})).entries(), 0);
  EXPECT_EQ(checked(io::to_csr(2, 3, {{0, 0, 1}, {0, 1, 1}}), io::to_csr(3, 5, {{2, 2, 1}})).entries(), 0);
}

TEST_P(spgemm_product, of_a_skewed_matrix_with_itself) {
  const csr_matrix a = io::to_csr(demo_matrix(on_gpu() ? 20'000 : 1'100, 7));
  checked(a, a);
}

TEST_P(spgemm_product, with_row_counts_around_a_tile) {
  for (const int rows : {1023, 1024, 1025, 2048}) checked(random_rows(std::vector(rows, 1), 3), full(3, 2));
}

TEST_P(spgemm_product, with_long_rows_of_factors_among_empty_rows_of_b) {
  std::vector<int> lengths(5000);
  for (std::size_t i = 0; i < 1000; i += 7)
    lengths[i] = 3;  // nothing in the middle, where whole chunks of factors fall
  lengths[4998] = 900;
  checked(full(2, 5000), random_rows(lengths, 2000));
  checked(random_rows({0, 1, 2, 33, 1024, 1100, 1200, 3000}, 5000), random_rows(std::vector(5000, 2), 300));
}

TEST_P(spgemm_product, of_every_width_and_both_accumulators) {
  const csr_matrix a = random_rows({2, 3, 5, 10, 20, 40, 80, 160, 320, 640, 1500}, 1500);
  const std::vector<int> lengths(1500, 70);
  checked(a, random_rows(lengths, 3000));
  checked(a, random_rows(lengths, 3000, 1 << 16));
}

TEST_P(spgemm_product, with_columns_up_to_the_largest_index) {
  const csr_matrix b = io::to_csr(2, INT32_MAX, {{0, 0, 1}, {0, INT32_MAX - 1, 2}, {1, INT32_MAX - 1, 3}});
  EXPECT_THAT(checked(full(1, 2), b).values, ElementsAre(1, 8));
}

TEST_P(spgemm_product, with_rows_too_large_for_shared_memory) {
  const csr_matrix a = random_rows({1, 2, 400, 3, 0, 400}, 40);
  // A bitmap; a hash table; and a hash table that is too large even for counting.
  for (const auto& [length, stride] : {std::pair{1200, 1}, {1000, 20'000}, {2000, 20'000}}) {
    const csr_matrix c = checked(a, random_rows(std::vector(40, length), 100'000, stride));
    EXPECT_GT((c.row_offsets[3] - c.row_offsets[2]) * sizeof(double), shared_limit);
  }
}

TEST_P(spgemm_product, with_many_short_rows_alone_and_among_others) {
  std::vector<int> lengths(17'000);
  for (std::size_t i = 0; i < lengths.size(); ++i) lengths[i] = on_gpu() || i < 300 ? int(i % 17) : int(i % 50 == 0);
  std::vector<int> of_b(3000);
  for (std::size_t i = 0; i < of_b.size(); ++i) of_b[i] = int(i % 9);
  const csr_matrix only_short = random_rows(lengths, 3000);
  EXPECT_TRUE(find_extremes(only_short, random_rows(of_b, 40)).many_short);
  if (on_gpu()) checked(only_short, random_rows(of_b, 40));

  // Rows around both limits, and a giant.
  std::fill(of_b.begin(), of_b.begin() + 1500, 40);
  lengths[7] = 17;
  lengths[1024] = 300;
  lengths.back() = 30'000;
  const csr_matrix a = random_rows(lengths, 3000);
  const csr_matrix b = random_rows(of_b, 5000);
  EXPECT_EQ(find_extremes(a, b).giants, 1);
  checked(a, b);
}

TEST_P(spgemm_product, with_giants_of_many_factors_or_of_long_rows_of_b) {
  std::vector<int> lengths(10'000, 1);
  lengths[0] = lengths[9999] = 50'000;
  std::fill(lengths.begin() + 3000, lengths.begin() + 4000, 0);
  const csr_matrix b = random_rows(lengths, 200'000);
  std::vector<io::matrix_entry> entries{{0, 0, 2}, {0, 9999, -3}, {1, 0, 1}, {2, 5, 1}, {2, 6, 1}};
  for (int column = 1; column < 9999; ++column) entries.push_back({3, column, 0.5});
  const csr_matrix a = io::to_csr(4, 10'000, entries);
  EXPECT_EQ(find_extremes(a, b).giants, 2);
  checked(a, b);
}

TEST_P(spgemm_product, with_more_giants_than_their_bitmaps_have_room_for) {
  if (!on_gpu()) GTEST_SKIP() << "too slow for the CPU back end";
  const csr_matrix b = random_rows({40'000, 40'000}, 1'000'000, 100);
  EXPECT_EQ(find_extremes(full(5, 2), b).giants, 2);
  checked(full(5, 2), b);
}

TEST_P(spgemm_product, with_too_many_entries_is_refused) {
  const csr_matrix a = full(4096, 1);
  const csr_matrix b = full(1, 1 << 20);
  sparse_product multiplier(GetParam(), a, b);
  EXPECT_THAT([&] { multiplier.compute(); },
              testing::ThrowsMessage<std::length_error>(testing::HasSubstr("4294967296 entries")));
}

TEST_P(spgemm_product, with_a_row_too_large_for_the_spill_pool_is_refused) {
  if (!on_gpu()) GTEST_SKIP() << "too slow for the CPU back end";
  constexpr int length = 23'000'000;
  csr_matrix b{2, INT32_MAX, {0, length, length}, std::vector<std::int32_t>(length), std::vector<double>(length)};
  std::iota(b.column_indices.begin(), b.column_indices.end(), 0);
  sparse_product multiplier(GetParam(), full(1, 2), b);
  EXPECT_THAT([&] { multiplier.compute(); },
              testing::ThrowsMessage<std::length_error>(testing::HasSubstr("a row of the product needs")));
}

TEST_P(spgemm_product, of_mismatched_shapes_is_refused) {
  const csr_matrix a = full(2, 3);
  EXPECT_THAT([&] { sparse_product(GetParam(), a, a); },
              testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("2 x 3 matrix by a 2 x 3")));
}

TEST(generators, make_stencils_whose_inner_rows_sum_to_zero) {
  EXPECT_EQ(io::to_csr(stencil_matrix(3, 3)),
            io::to_csr(3, 3, {{0, 0, 2}, {0, 1, -1}, {1, 0, -1}, {1, 1, 2}, {1, 2, -1}, {2, 1, -1}, {2, 2, 2}}));
  // On a grid of side 3, only the middle node has all its neighbours.
  for (const auto& [points, entries] : {std::pair{5, 33}, {9, 49}, {7, 135}, {27, 343}}) {
    const csr_matrix made = io::to_csr(stencil_matrix(points, 3));
    EXPECT_EQ(made.entries(), entries);
    const auto middle = made.values.begin() + made.row_offsets[made.rows / 2];
    EXPECT_EQ(std::accumulate(middle, middle + points, 0.0), 0) << points;
  }
}

TEST(generators, make_a_seeded_rmat_graph_with_its_probabilities) {
  const io::coordinate_matrix graph = rmat_matrix(12, 8, 1);
  ASSERT_EQ(graph.entries.size(), 8 << 12);
  std::array<double, 4> shares{};
  for (const io::matrix_entry& edge : graph.entries) shares.at(edge.row / 2048 * 2 + edge.column / 2048) += 0x1p-15;
  EXPECT_THAT(shares, testing::Pointwise(testing::DoubleNear(0.01), {0.57, 0.19, 0.19, 0.05}));
  EXPECT_EQ(io::to_csr(graph), io::to_csr(rmat_matrix(12, 8, 1)));
  EXPECT_NE(io::to_csr(graph), io::to_csr(rmat_matrix(12, 8, 2)));
}

TEST(reference_product, allows_rounding_and_nothing_more) {
  const reference_product reference(io::to_csr(1, 2, {{0, 0, 1}, {0, 1, 1}}), full(2, 2));
  csr_matrix c = reference.matrix();
  EXPECT_THAT(c.values, ElementsAre(4, 6));
  c.values[1] = std::nextafter(6.0, 7.0);
  EXPECT_EQ(reference.difference(c, reference.matrix()), std::nullopt);
  for (const double wrong : {6 + 1e-13, std::nan("")}) {
    c.values[1] = wrong;
    EXPECT_THAT(reference.difference(c, reference.matrix()).value_or(""), testing::HasSubstr("entry (1, 2)"));
  }
  c = reference.matrix();
  c.column_indices = {1, 0};
  EXPECT_NE(reference.difference(reference.matrix(), c), std::nullopt);
}

}  // namespace
}  // namespace warploom::spgemm
