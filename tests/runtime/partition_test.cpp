#include <gmock/gmock.h>
#include <warploom/partition.hpp>

#include <numeric>
#include <random>

namespace warploom {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

TEST(partition_by_cost, uses_each_unit_once_and_balances_within_the_largest_cost) {
  std::mt19937 random(1);
  for (const std::size_t parts : {1, 2, 3, 16}) {
    std::vector<double> costs(1000);
    for (double& cost : costs) cost = std::lognormal_distribution<>(0, 1.5)(random);

    std::vector<int> uses(costs.size());
    std::vector<double> totals;
    for (const std::vector<std::size_t>& part : partition_by_cost(costs, parts, std::identity{})) {
      EXPECT_TRUE(std::ranges::is_sorted(part));
      totals.push_back(0);
      for (const std::size_t position : part) {
        ++uses.at(position);
        totals.back() += costs[position];
      }
    }
    EXPECT_THAT(uses, testing::Each(1));
    ASSERT_EQ(totals.size(), parts);
    EXPECT_LE(std::ranges::max(totals) - std::ranges::min(totals), std::ranges::max(costs));
  }
}

TEST(partition_by_cost, a_giant_gets_a_part_to_itself) {
  EXPECT_THAT(partition_by_cost(std::vector{1, 1, 9, 1}, 2, std::identity{}),
              ElementsAre(ElementsAre(2), ElementsAre(0, 1, 3)));
}

TEST(partition_by_cost, handles_few_units_and_free_ones) {
  EXPECT_THAT(partition_by_cost(std::vector{5}, 3, std::identity{}), ElementsAre(SizeIs(1), IsEmpty(), IsEmpty()));
  EXPECT_THAT(partition_by_cost(std::vector<int>(4), 2, std::identity{}), ElementsAre(SizeIs(2), SizeIs(2)));
}

TEST(partition_by_cost, refuses_what_has_no_answer) {
  EXPECT_THROW(std::ignore = partition_by_cost(std::vector{1}, 0, std::identity{}), error);
  EXPECT_THROW(std::ignore = partition_by_cost(std::vector{-1}, 2, std::identity{}), error);
  EXPECT_THROW(std::ignore = partition_by_cost(std::vector{std::nan("")}, 2, std::identity{}), error);
}

}  // namespace
}  // namespace warploom
