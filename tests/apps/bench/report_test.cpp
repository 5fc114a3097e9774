#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "bench/report/regressions.hpp"
#include "bench/report/summary.hpp"

namespace warploom::bench {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

result took(const std::string& name, const std::string& method, double us) { return {name, method, us, us, true}; }

finding found(const std::vector<result>& results, const std::string& measure) {
  const std::vector<finding> all = summarise(results);
  const auto match = std::ranges::find(all, measure, &finding::measure);
  if (match == all.end()) throw std::runtime_error("the summary lacks " + measure);
  return *match;
}

TEST(bench_summary, takes_geometric_means_against_the_best_verified_rival) {
  const std::vector results{
      took("replay/a", "warploom", 10),   took("replay/a", "max-size", 90),      took("replay/a", "bins-32", 80),
      took("replay/a", "estimate", 5),    took("replay/b", "warploom", 10),      took("replay/b", "packed", 5),
      result{"replay/b", "global", 1, 1}, took("replay-extra/c", "warploom", 1), took("replay-extra/c", "packed", 99)};
  const finding mean = found(results, "replay: speed-up over the best rival");
  EXPECT_DOUBLE_EQ(mean.value, 2);
  EXPECT_TRUE(mean.meets_target());
  const finding worst = found(results, "replay: the same at worst");
  EXPECT_DOUBLE_EQ(worst.value, 0.5);
  EXPECT_EQ(worst.remark, "replay/b");
  EXPECT_FALSE(worst.meets_target());
  EXPECT_DOUBLE_EQ(found(results, "replay: speed-up over max-size").value, 9);
  EXPECT_DOUBLE_EQ(found(results, "replay: time / estimate").value, 2);
}

TEST(bench_summary, states_the_overheads_as_their_targets_do) {
  const std::vector results{took("replay/10k/a", "warploom", 100),
                            took("one-shot/10k/a", "warploom", 130),
                            took("round-trip/1/unordered", "warploom", 3),
                            took("round-trip/1/unordered", "ping-pong", 2),
                            took("overlap/100k", "warploom", 10),
                            took("overlap/100k", "launches", 120),
                            took("spawn-tree/10M", "warploom", 40'000),
                            result{"scaling/100k", "warploom", 10, 10, true, "", 1'000},
                            result{"scaling/1M", "warploom", 120, 120, true, "", 4'000}};
  std::ostringstream out;
  print_summary(summarise(results), out);
  EXPECT_THAT(out.str(), ContainsRegex("one-shot minus replay, 10k: at worst +30.0 us +<= 25 MISSED"));
  EXPECT_THAT(out.str(), ContainsRegex("time / ping-pong +1.50x +<= 1.6 met"));
  EXPECT_THAT(out.str(), ContainsRegex("speed-up over launches +12.0x +>= 10 met"));
  EXPECT_THAT(out.str(), ContainsRegex("rate +250 M/s +>= 200 met"));
  EXPECT_THAT(out.str(), ContainsRegex("100k to 1M: time +12.0x +<= 11 MISSED"));
  EXPECT_THAT(out.str(), ContainsRegex("100k to 1M: memory +4.00x +<= 11 met"));
  EXPECT_THAT(out.str(), testing::Not(HasSubstr("chain")));
}

TEST(bench_summary, judges_graphs_and_spawning) {
  const std::vector results{took("graph/a", "warploom", 10),
                            took("graph/a", "levels", 40),
                            took("graph/a", "spinning", 8),
                            took("graph/a", "spinning-128", 90),
                            took("graph/b", "warploom", 10),
                            took("graph/b", "levels", 10),
                            took("graph-replay/1M", "warploom", 3),
                            took("graph-replay/10M", "warploom", 36),
                            took("spawn-tree/2M/1", "warploom", 100),
                            took("spawn-tree/2M/2", "warploom", 150),
                            took("spawn-chain/100k/plain", "warploom", 500'000)};
  std::ostringstream out;
  print_summary(summarise(results), out);
  EXPECT_THAT(out.str(), ContainsRegex("over a kernel a level +2.00x +>= 1.6 met"));
  EXPECT_THAT(out.str(), ContainsRegex("the same at worst +1.00x +>= 1.25 MISSED"));
  EXPECT_THAT(out.str(), ContainsRegex("over spinning +0.80x +>= 0.9 MISSED"));
  EXPECT_THAT(out.str(), ContainsRegex("graph-replay, 1M to 10M: time +12.0x"));
  EXPECT_THAT(out.str(), ContainsRegex("2M/2 / spawn-tree/2M/1 +1.50x +<= 2 met"));
  EXPECT_THAT(out.str(), ContainsRegex("plain: a link +5.00 us +<= 10 met"));
}

TEST(bench_summary, keeps_a_long_target_apart_from_its_remark) {
  const std::vector findings{finding{.measure = "ratio", .value = 0.5, .at_least = 1 / 1.15, .remark = "a/case"}};
  std::ostringstream out;
  print_summary(findings, out);
  EXPECT_THAT(out.str(), HasSubstr(">= 0.869565 MISSED a/case"));
}

TEST(bench_summary, sets_ordinary_bodies_against_the_best_launches_and_a_single_one) {
  const std::string reverse = "ordinary/reverse/10k/small/replay";
  const std::string lookup = "ordinary/lookup/10k/small/replay";
  const std::vector results{took(reverse, "warploom", 10),
                            took(reverse, "one-warp", 1),
                            took(reverse, "single", 40),
                            took(reverse, "single-1024", 30),
                            took(reverse, "bins", 20),
                            took(lookup, "warploom", 80),
                            took(lookup, "one-warp", 50),
                            took(lookup, "single", 45),
                            took(lookup, "single-1024", 10),
                            took(lookup, "bins", 15),
                            took("ordinary/lookup/10k/small/one-shot", "warploom", 100),
                            took("ordinary/lookup/10k/small/one-shot", "bins", 700)};
  EXPECT_DOUBLE_EQ(found(results, "ordinary, replay: over the best launches").value, 0.5);
  const finding worst = found(results, "ordinary, replay: over those at worst");
  EXPECT_DOUBLE_EQ(worst.value, 0.125);
  EXPECT_EQ(worst.remark, lookup);
  EXPECT_DOUBLE_EQ(found(results, "ordinary, replay: over a single launch").value, 1.5);
  EXPECT_DOUBLE_EQ(found(results, "ordinary, replay: over that at worst").value, 0.5625);
  EXPECT_NEAR(found(results, "ordinary, replay: over a single launch of any width").value, 0.612, 1e-3);
  EXPECT_DOUBLE_EQ(found(results, "ordinary, replay: one warp, over the best launches").value, 2);
  EXPECT_DOUBLE_EQ(found(results, "ordinary, replay: reverse, over the best launches").value, 2);
  EXPECT_DOUBLE_EQ(found(results, "ordinary, one-shot: over the best launches").value, 7);
}

TEST(bench_summary, takes_the_median_price_of_a_new_batch_of_10k_for_each_width) {
  std::vector<result> results;
  const auto add = [&](const std::string& load, const std::string& method, double extra_us) {
    results.push_back(took("ordinary/" + load + "/replay", method, 50));
    results.push_back(took("ordinary/" + load + "/one-shot", method, 50 + extra_us));
  };
  add("a/10k/small", "warploom", 300);
  add("b/10k/small", "warploom", 100);
  add("c/10k/small", "warploom", 110);
  add("a/100k/small", "warploom", 1000);
  add("a/10k/small", "one-warp", 20);
  EXPECT_DOUBLE_EQ(found(results, "ordinary, one-shot minus replay, 10k: auto_warps").value, 110);
  EXPECT_DOUBLE_EQ(found(results, "ordinary, one-shot minus replay, 10k: one warp").value, 20);
}

TEST(bench_summary, states_the_widths_and_the_scenarios_as_their_targets_do) {
  const std::vector results{
      took("widths/1", "warploom", 30),
      took("widths/1", "graph", 60),
      took("widths/16", "warploom", 600),
      took("widths/16", "graph", 60),
      took("widths/16", "launch-sync", 75),
      took("flows/dependent/32", "warploom", 8),
      took("flows/dependent/32", "bins", 2),
      took("flows/dependent/500", "warploom", 8),
      took("flows/dependent/500", "single-1024", 8),
      took("flows/independent/32", "warploom", 1),
      took("flows/independent/32", "bins", 4),
      took("handover/500", "warploom", 60),
      took("handover/500", "single-1024", 20),
      took("handover/500", "bins", 30),
      result{.name = "priority/32", .method = "warploom", .p50_us = 20, .p99_us = 150, .verified = true, .max_us = 2e4},
      took("service/alone", "warploom", 8'000),
      took("service/alone", "launches", 6'000)};
  std::ostringstream out;
  print_summary(summarise(results), out);
  EXPECT_THAT(out.str(), ContainsRegex("widths: time / a launch, at worst +10.0x +<= 2 MISSED +widths/16"));
  EXPECT_THAT(out.str(), ContainsRegex("flows, dependent: over the best launches +0.50x +>= 0.8 MISSED"));
  EXPECT_THAT(out.str(), ContainsRegex("flows, independent: over the best launches +4.00x +>= 3 met"));
  EXPECT_THAT(out.str(), ContainsRegex("handover: time minus a launch's +40.0 us +<= 50 met"));
  EXPECT_THAT(out.str(), ContainsRegex("priority: p99 +150 us +<= 200 met"));
  EXPECT_THAT(out.str(), ContainsRegex("priority: the longest +20000 us +<= 15000 MISSED"));
  EXPECT_THAT(out.str(), ContainsRegex("service, alone: requests +100000 /s"));
  EXPECT_THAT(out.str(), ContainsRegex("service, alone: over launches +0.75x +>= 0.9 MISSED"));
  EXPECT_THAT(out.str(), testing::Not(testing::AnyOf(HasSubstr("between-kernels"), HasSubstr("then-kernel"))));
}

TEST(bench_regressions, are_warploom_cases_that_got_slower_or_wrong) {
  const report before{.gpu = "one",
                      .cases = {took("same", "warploom", 100), took("same", "packed", 100),
                                took("slower", "warploom", 100), took("wrong", "warploom", 100)}};
  const report after{
      .gpu = "another",
      .cases = {took("same", "warploom", 109), took("same", "packed", 500), took("slower", "warploom", 111),
                result{"wrong", "warploom", 1, 1, false}, took("new", "warploom", 1)}};
  std::ostringstream out;
  EXPECT_EQ(report_regressions(before, after, 0.1, out), 2);
  EXPECT_THAT(out.str(), ContainsRegex("slower +100 +111 +1.11 +REGRESSED"));
  EXPECT_THAT(out.str(), ContainsRegex("wrong +100 +FAILED +REGRESSED"));
  EXPECT_THAT(out.str(), HasSubstr("the GPUs differ"));
  EXPECT_EQ(report_regressions(before, after, 0.2, out), 1);
  EXPECT_THROW(report_regressions(before, report{}, 0.1, out), std::runtime_error);
}

}  // namespace
}  // namespace warploom::bench
