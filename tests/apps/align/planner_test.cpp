// The parts that need no back end: the reference, the built-in matrix and the choice of tilings.
#include "align/engine/planner.hpp"

#include <gmock/gmock.h>

#include "align/run/reference.hpp"
#include "io/input/read_text.hpp"
#include "support/test_files.hpp"

namespace warploom::align {
namespace {

constexpr machine large_gpu{.resident_warps = 2048, .max_warps = widest_group, .max_shared_bytes = 220'000};

/// Each length is both a query's and its target's.
std::vector<pair_unit> plan_squares(const std::vector<std::size_t>& lengths, const scoring& rules = {}) {
  workload work;
  for (const std::size_t length : lengths) {
    work.pairs.push_back({work.queries.size(), work.queries.size()});
    work.queries.push_back({"id", "ACDEFGHIKLMNPQRSTVWY" + std::string(length - 20, 'A')});
  }
  work.targets = work.queries;
  return plan_units(encode(work, work.pairs, rules), large_gpu);
}

TEST(reference, scores_small_cases_that_can_be_checked_by_eye) {
  const scoring dna{.matrix = match_matrix(5, -9), .gap_open = 4, .gap_extend = 1};
  EXPECT_EQ(reference_score("TTACGTT", "GGACGAA", dna), 3 * 5);
  EXPECT_EQ(reference_score("AAAGGG", "AAACCCGGG", dna), 6 * 5 - (4 + 1 + 1));
  EXPECT_EQ(reference_score("AAAA", "CCCC", dna), 0);
  EXPECT_EQ(reference_score("", "CCCC", dna), 0);
  EXPECT_EQ(reference_score("WUW", "WUW", {}), 11 - 1 + 11);
}

TEST(scoring, the_built_in_matrix_is_ncbis) {
  const std::string path = test::data_file("protein/BLOSUM62");
  if (path.empty()) GTEST_SKIP() << "no BLOSUM62 file";
  EXPECT_EQ(blosum62(), io::parse_scoring_matrix(io::read_text(path), path));
}

TEST(planner, widens_only_the_pair_that_would_end_the_batch_alone) {
  std::vector<std::size_t> lengths(20'000, 200);
  lengths.push_back(3000);
  const std::vector<pair_unit> units = plan_squares(lengths);
  EXPECT_EQ(units.front().tiles.warps, 1);
  EXPECT_GE(units.back().tiles.warps, 8);
}

TEST(planner, shortens_strips_before_it_spills) {
  const pair_unit fitting = plan_squares({27'504}).front();
  EXPECT_LE(fitting.shared_bytes, large_gpu.max_shared_bytes);
  EXPECT_GT(fitting.tiles.warps, 8);
}

TEST(planner, spills_rather_than_leave_a_huge_pair_to_one_warp) {
  const pair_unit huge = plan_squares({53'000}).front();
  EXPECT_GT(huge.shared_bytes, large_gpu.max_shared_bytes);
  EXPECT_EQ(huge.tiles.warps, widest_group);
}

TEST(planner, takes_large_cells_only_where_compact_ones_could_overflow) {
  const std::vector<pair_unit> units = plan_squares({60'000, 70'000}, {.matrix = match_matrix(127, -127)});
  EXPECT_FALSE(units[0].tiles.large);
  EXPECT_TRUE(units[1].tiles.large);
  EXPECT_TRUE(plan_squares({100}, {.matrix = match_matrix(128, -1)})[0].tiles.large);
  EXPECT_TRUE(plan_squares({100}, {.matrix = match_matrix(1, -129)})[0].tiles.large);
  EXPECT_TRUE(plan_squares({100}, {.gap_open = 128})[0].tiles.large);
}

}  // namespace
}  // namespace warploom::align
