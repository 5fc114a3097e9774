// warploom-bench as a user runs it.
#include <gmock/gmock.h>
#include <warploom/warploom.hpp>

#include <fstream>
#include <set>

#include "apps/common/run_program.hpp"
#include "bench/packing/job.hpp"
#include "bench/packing/rivals.hpp"
#include "bench/report/json.hpp"

namespace warploom::bench {
namespace {

using testing::HasSubstr;

class bench_program : public testing::Test {
 protected:
  test::program_run run(const std::string& arguments) { return test::run_program(folder, "warploom-bench", arguments); }

  report save(const std::string& name, double us) {
    report results{"a card", "abc123", 9, false, {{"replay/a", "warploom", us, 2 * us, true, "a variant", 1 << 20}}};
    std::ofstream file(folder.path(name));
    write_json(results, file);
    return results;
  }

  test::scratch_folder folder;
};

TEST_F(bench_program, reads_back_its_json) {
  const report saved = save("a.json", 12.5);
  EXPECT_EQ(read_json(folder.path("a.json")), saved);
  EXPECT_THAT(folder.read("a.json"), HasSubstr(R"("p50_us": 12.5)"));
}

// Users keep these files to compare later releases with, so this text must never be changed to suit the reader.
TEST_F(bench_program, reads_a_result_of_the_first_release) {
  folder.write("old.json", R"({"gpu": "a card", "commit": "abc123", "seed": 9, "cost_hint": false, "cases": [
    {"name": "scaling/1M", "method": "warploom", "p50_us": 12.5, "p99_us": 25, "verified": true, "memory_bytes": 64},
    {"name": "replay/a", "method": "packed", "p50_us": 3, "p99_us": 4, "verified": false, "variant": "wide"}]})");
  const report expected{
      "a card",
      "abc123",
      9,
      false,
      {{"scaling/1M", "warploom", 12.5, 25, true, "", 64}, {"replay/a", "packed", 3, 4, false, "wide"}}};
  EXPECT_EQ(read_json(folder.path("old.json")), expected);
}

TEST_F(bench_program, fails_on_a_regression_beyond_the_tolerance) {
  save("old.json", 100);
  save("new.json", 120);
  const test::program_run slower = run("--compare old.json new.json");
  EXPECT_EQ(slower.exit_code, 1);
  EXPECT_THAT(slower.output, HasSubstr("REGRESSED"));
  EXPECT_EQ(run("--compare old.json new.json --tolerance 0.25").exit_code, 0);
  EXPECT_EQ(run("--compare new.json old.json").exit_code, 0);
}

TEST_F(bench_program, names_what_is_wrong_with_a_comparison) {
  save("a.json", 100);
  folder.write("other.json", R"({"gpu": "a card"})");
  EXPECT_THAT(run("--compare a.json missing.json").errors, HasSubstr("cannot read missing.json"));
  EXPECT_THAT(run("--compare a.json other.json").errors, HasSubstr("other.json is not a benchmark result"));
  EXPECT_EQ(run("--compare a.json").exit_code, 2);
}

TEST_F(bench_program, says_that_it_needs_a_gpu) {
  if (gpu_available()) GTEST_SKIP() << "there is a GPU";
  const test::program_run refused = run("--json out.json");
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_THAT(refused.errors, HasSubstr("needs a GPU"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("out.json")));
}

TEST_F(bench_program, verifies_every_method) {
  if (!gpu_available()) GTEST_SKIP() << "no GPU";
  const test::program_run done = run("--filter 10k/bimodal/flat --filter /1/un --filter chain --effort 0.1 --json out");
  ASSERT_EQ(done.exit_code, 0) << done.errors;
  std::set<std::string> methods;
  for (const result& each : read_json(folder.path("out")).cases) {
    EXPECT_TRUE(each.verified) << each.name << ", " << each.method;
    methods.insert(each.method);
  }
  EXPECT_THAT(methods, testing::UnorderedElementsAre("warploom", "max-size", "packed", "global", "bins-pow2", "bins-32",
                                                     "launch-each", "device-launch", "estimate", "launch-sync",
                                                     "launch-flag", "graph", "ping-pong", "launches", "graph-build"));
}

TEST_F(bench_program, draws_a_picture) {
  if (!gpu_available()) GTEST_SKIP() << "no GPU";
  const test::program_run done = run("--filter replay/10k/small/flat --method warploom max-size --picture out.svg");
  ASSERT_EQ(done.exit_code, 0) << done.errors;
  EXPECT_THAT(folder.read("out.svg"), testing::AllOf(HasSubstr("Max-size launch: "), HasSubstr(">10k/small/flat<")));
}

TEST(bench_job, notices_a_run_too_few_or_too_many) {
  if (!gpu_available()) GTEST_SKIP() << "no GPU";
  job work(workload{100, shape::lognormal, cost::flat}.generate(1), true);
  const std::unique_ptr<rival> launches = launch_each();
  const variant each = launches->variants(work, mode::replay).front();
  work.clear_sums();
  each.launch();
  each.launch();
  EXPECT_FALSE(work.has_run(1));
  EXPECT_TRUE(work.has_run(2));
  EXPECT_FALSE(work.has_run(3));
}

}  // namespace
}  // namespace warploom::bench
