#include "bench/session.hpp"

#include <gmock/gmock.h>

#include <sstream>
#include <stdexcept>

namespace warploom::bench {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;

method taking(const std::string& name, double us, bool verified = true) {
  return {name, [=] { return outcome{.time = {us, 2 * us}, .verified = verified}; }};
}

TEST(bench_session, runs_only_what_the_filters_and_methods_select) {
  std::ostringstream out;
  session bench({.filters = {"replay/", "tree"}, .methods = {"warploom", "packed"}}, out);
  std::vector<std::string> set_up;
  for (const std::string name : {"replay/a", "replay-extra/a", "spawn-tree"}) {
    bench.run({name, {taking("warploom", 1), taking("global", 2)}, [&] { set_up.push_back(name); }});
  }
  bench.run({"replay/b", {taking("global", 2), {"packed"}}, [&] { set_up.emplace_back("replay/b"); }});
  EXPECT_THAT(set_up, ElementsAre("replay/a", "spawn-tree"));
  EXPECT_THAT(bench.results(),
              ElementsAre(result{"replay/a", "warploom", 1, 2, true}, result{"spawn-tree", "warploom", 1, 2, true}));
}

TEST(bench_session, prints_a_row_with_the_speed_up_over_the_best_correct_rival) {
  std::ostringstream out;
  session bench({}, out);
  bench.run(
      {"a",
       {taking("warploom", 100), taking("wrong", 1, false), taking("slow", 150), {"none"}, taking("estimate", 50)}});
  EXPECT_THAT(out.str(), ContainsRegex("warploom +wrong +slow +none +estimate +speed-up\n"
                                       "a +100 +FAILED +150 +- +50.0 +1.50x\n"));
}

TEST(bench_session, goes_on_after_a_method_throws) {
  std::ostringstream out;
  session bench({}, out);
  bench.run({"a", {{"broken", []() -> outcome { throw std::runtime_error("on purpose"); }}, taking("sound", 1)}});
  EXPECT_THAT(bench.results(), ElementsAre(result{"a", "broken", 0, 0, false}, result{"a", "sound", 1, 2, true}));
}

}  // namespace
}  // namespace warploom::bench
