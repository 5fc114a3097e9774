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
