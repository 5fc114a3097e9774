// What the host makes of a plan's edges.
#include <gmock/gmock.h>

#include <warploom/host/error.hpp>
#include <warploom/host/unit_graph.hpp>

namespace warploom::detail {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::vector<u32> listed(std::span<const u32> units) { return {units.begin(), units.end()}; }

std::string refusal_of(u32 units, const std::vector<edge>& edges) {
  try {
    const unit_graph accepted{units, edges};
    return "";
  } catch (const error& problem) {
    return problem.what();
  }
}

TEST(a_unit_graph, counts_an_edge_that_repeats_once) {
  const std::vector<edge> edges{{3, 1}, {1, 0}, {3, 1}, {3, 0}, {1, 0}};
  const unit_graph graph{4, edges};
  EXPECT_EQ(graph.edges(), 3U);
  EXPECT_EQ(graph.levels(), 3U);
  EXPECT_THAT(listed(graph.roots()), ElementsAre(2, 3));
  EXPECT_THAT(listed(graph.successors(3)), ElementsAre(1, 0));
  EXPECT_THAT(listed(graph.successors(0)), IsEmpty());
  EXPECT_EQ(graph.predecessors(0), 2U);
  EXPECT_EQ(graph.predecessors(1), 1U);
}

TEST(a_unit_graph, puts_the_longest_path_first_or_with_costs_the_costliest) {
  const std::vector<edge> edges{{1, 2}, {1, 3}, {3, 4}};
  unit_graph graph{5, edges};
  std::vector<need> needs(5);
  graph.prefer_critical_path(needs);
  EXPECT_THAT(listed(graph.roots()), ElementsAre(1, 0));
  EXPECT_THAT(listed(graph.successors(1)), ElementsAre(3, 2));

  const auto costing = [](u32 cost) { return resolve({.block_warps = 32, .max_warps = 32}, demand{.cost = cost}, 1); };
  needs = {costing(1000), costing(1), costing(100), costing(1), costing(1)};
  graph.prefer_critical_path(needs);
  EXPECT_THAT(listed(graph.roots()), ElementsAre(0, 1));
  EXPECT_THAT(listed(graph.successors(1)), ElementsAre(2, 3));
}

TEST(a_unit_graph, takes_a_path_of_a_million_units) {
  std::vector<edge> edges;
  for (u32 unit = 1; unit < 1'000'000; ++unit) edges.push_back({unit, unit - 1});
  EXPECT_EQ((unit_graph{1'000'000, edges}.levels()), 1'000'000U);
  edges.push_back({0, 999'999});
  EXPECT_EQ(refusal_of(1'000'000, edges), "the edges make a cycle of 1000000 units, on which unit 0 waits for unit 1");
}

TEST(a_unit_graph, names_a_unit_on_a_cycle_and_none_that_only_leads_to_it_or_follows_it) {
  EXPECT_EQ(refusal_of(6, {{0, 4}, {4, 2}, {2, 3}, {3, 4}, {3, 5}, {5, 1}}),
            "the edges make a cycle of 3 units, on which unit 2 waits for unit 4");
  EXPECT_EQ(refusal_of(3, {{0, 1}, {1, 1}, {1, 2}}), "the edges make a cycle: unit 1 waits for itself");
}

TEST(a_unit_graph, names_an_edge_whose_end_is_no_unit) {
  EXPECT_EQ(refusal_of(3, {{0, 1}, {3, 1}}), "edge 1 names unit 3, and the plan has 3 units");
  EXPECT_EQ(refusal_of(0, {{0, 0}}), "edge 0 names unit 0, and the plan has 0 units");
  EXPECT_EQ(refusal_of(3, {{0, -1}}), "edge 0 names a negative or absurd unit");
  EXPECT_EQ(refusal_of(3, {{(u64{1} << 32) + 1, 2}}), "edge 0 names a negative or absurd unit");
}

}  // namespace
}  // namespace warploom::detail
