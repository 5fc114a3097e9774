// warploom-bench as a user runs it.
#include <gmock/gmock.h>
#include <warploom/warploom.hpp>

#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "apps/common/run_program.hpp"
#include "bench/ordinary/row_job.hpp"
#include "bench/packing/job.hpp"
#include "bench/packing/rivals.hpp"
#include "bench/report/json.hpp"

namespace warploom::bench {
namespace {

using testing::HasSubstr;

/// A whole run of the release 7444a1c on an H100. Users keep such files, so it is never edited.
std::string released_result() {
  return test::setting("WARPLOOM_RELEASED_DIR", WARPLOOM_RELEASED_DIR) + "/7444a1c-h100.json";
}

class bench_program : public testing::Test {
 protected:
  test::program_run run(const std::string& arguments) { return test::run_program(folder, "warploom-bench", arguments); }

  report save(const std::string& name, double us) {
    report results{
        "a card", "abc123", 9, false, {{"replay/a", "warploom", us, 2 * us, true, "a variant", 1 << 20, 3 * us}}};
    std::ofstream file(folder.path(name));
    write_json(results, file);
    return results;
  }

  /// Runs the program briefly, and counts the verified results of each method.
  std::map<std::string, int> verified_results(const std::string& arguments) {
    const test::program_run done = run(arguments + " --effort 0.02 --json out");
    EXPECT_EQ(done.exit_code, 0) << done.errors;
    std::map<std::string, int> counts;
    for (const result& each : read_json(folder.path("out")).cases) counts[each.method] += each.verified ? 1 : 0;
    return counts;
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

TEST_F(bench_program, reads_every_field_of_a_released_result) {
  const report released = read_json(released_result());
  EXPECT_EQ(released.commit, "7444a1c");
  EXPECT_EQ(released.cases.size(), 590U);
  EXPECT_EQ(released.cases.front(), (result{"round-trip/1/unordered", "warploom", 4.438, 6.544, true}));

  // A field that was dropped or misread would not come back.
  std::ostringstream original;
  original << std::ifstream(released_result()).rdbuf();
  std::ostringstream rewritten;
  write_json(released, rewritten);
  EXPECT_TRUE(rewritten.str() == original.str());
}

TEST_F(bench_program, compares_with_a_released_result_that_lacks_some_suites) {
  report today = read_json(released_result());
  today.cases.push_back({.name = "priority/32", .method = "warploom", .p50_us = 9, .verified = true, .max_us = 99});
  const auto compare = [&] {
    std::ostringstream text;
    write_json(today, text);
    return run("--compare '" + released_result() + "' " + folder.write("new.json", text.str()));
  };
  const test::program_run same = compare();
  EXPECT_EQ(same.exit_code, 0) << same.errors;
  EXPECT_THAT(same.output, HasSubstr("replay/10k/small/flat"));
  EXPECT_THAT(same.output, testing::Not(HasSubstr("priority")));
  today.cases.front().p50_us *= 2;
  EXPECT_THAT(compare().errors, HasSubstr("cases that regressed: 1"));
}

TEST_F(bench_program, names_an_unknown_suite) {
  const test::program_run refused = run("--suite packing flow");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.errors, HasSubstr("no suite named 'flow'; choose from overheads, "));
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

TEST_F(bench_program, either_result_may_be_standard_input) {
  save("old.json", 100);
  save("new.json", 120);
  EXPECT_THAT(run("--compare - new.json <old.json").output, HasSubstr("REGRESSED"));
  EXPECT_EQ(run("--compare new.json - <old.json").exit_code, 0);
  EXPECT_THAT(run("--compare old.json -").errors, HasSubstr("standard input is not a benchmark result"));
  EXPECT_THAT(run("--compare - - <old.json").errors, HasSubstr("'-' is given for two inputs"));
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
  const test::program_run done =
      run("--filter 10k/bimodal/flat --filter /1/un --filter chain/1000 --effort 0.1 --json out");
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

TEST_F(bench_program, verifies_each_suite_of_rows_and_widths) {
  if (!gpu_available()) GTEST_SKIP() << "no GPU";
  using counts = std::map<std::string, int>;
  EXPECT_EQ(verified_results("--suite ordinary --filter /10k/"),
            (counts{{"warploom", 24}, {"one-warp", 24}, {"single", 24}, {"single-1024", 24}, {"bins", 24}}));
  EXPECT_EQ(verified_results("--suite held-out --filter /10k/"),
            (counts{{"warploom", 12}, {"one-warp", 12}, {"single", 12}, {"single-1024", 12}, {"bins", 12}}));
  EXPECT_EQ(verified_results("--suite alternating --filter /10k/"), (counts{{"warploom", 4}, {"grouped", 4}}));
  EXPECT_EQ(verified_results("--suite collectives"), (counts{{"warploom", 36}, {"cub", 36}}));
  EXPECT_EQ(verified_results("--suite widths"), (counts{{"warploom", 5}, {"launch-sync", 5}, {"graph", 5}}));
  EXPECT_EQ(verified_results("--suite flows"), (counts{{"warploom", 9}, {"single-1024", 9}, {"bins", 9}}));
  EXPECT_EQ(verified_results("--suite handover"), (counts{{"warploom", 1}, {"single-1024", 1}, {"bins", 1}}));
  EXPECT_EQ(verified_results("--suite priority"), (counts{{"warploom", 1}, {"stream", 1}}));
  EXPECT_EQ(verified_results("--suite service"), (counts{{"warploom", 2}, {"order-stream", 2}, {"launches", 2}}));
}

TEST_F(bench_program, verifies_each_suite_of_graphs_and_spawning) {
  if (!gpu_available()) GTEST_SKIP() << "no GPU";
  using counts = std::map<std::string, int>;
  EXPECT_EQ(verified_results("--suite graph"),
            (counts{{"warploom", 3}, {"levels", 3}, {"spinning", 3}, {"levels-128", 3}, {"spinning-128", 3}}));
  EXPECT_EQ(verified_results("--suite graph-scaling --filter /1M"), (counts{{"warploom", 2}}));
  EXPECT_EQ(verified_results("--suite spawning --filter tree --filter /1k/"), (counts{{"warploom", 5}}));
  EXPECT_EQ(verified_results("--suite search"), (counts{{"warploom", 1}, {"grid-sync", 1}}));
}

TEST_F(bench_program, counts_the_memory_of_a_batch_that_parking_gives_back) {
  if (!gpu_available()) GTEST_SKIP() << "no GPU";
  const test::program_run done = run("--filter scaling/10M --effort 0.02 --json out");
  ASSERT_EQ(done.exit_code, 0) << done.errors;
  const std::uint64_t staged_and_on_device = 2 * sizeof(table_unit) * 10'000'000;
  EXPECT_GE(read_json(folder.path("out")).cases.at(0).memory_bytes, staged_and_on_device);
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

/// Runs all of the job's rows in one launch, with `data` in place of its arrays.
void launch_rows(const row_job& work, row_arrays data) {
  const app::device_array<row> rows(work.rows().data(), work.rows().size());
  const auto count = static_cast<std::uint32_t>(rows.size());
  row_launch{work.body(), {.warps_a_unit = 4}, {data, rows.data(), count, work.most_words()}}.enqueue(nullptr);
  WARPLOOM_APP_CUDA(cudaDeviceSynchronize());
}

TEST(bench_row_job, notices_a_run_too_few_or_too_many_of_each_body) {
  if (!gpu_available()) GTEST_SKIP() << "no GPU";
  for (std::size_t body = 0; body < row_body_names.size(); ++body) {
    SCOPED_TRACE(row_body_names[body]);
    row_job work(static_cast<row_body>(body), make_rows(row_sizes::lognormal, 100, 1));
    EXPECT_THAT(work.expected(), testing::Each(testing::Ne(0U)));
    work.clear_sums();
    launch_rows(work, work.arrays());
    launch_rows(work, work.arrays());
    EXPECT_FALSE(work.has_run(1));
    EXPECT_TRUE(work.has_run(2));
    EXPECT_FALSE(work.has_run(3));
  }
}

TEST(bench_row_job, notices_an_output_that_was_not_written) {
  if (!gpu_available()) GTEST_SKIP() << "no GPU";
  row_job work(row_body::reverse, make_rows(row_sizes::small, 100, 1));
  const app::device_array<std::uint32_t> elsewhere(work.input().size());
  row_arrays data = work.arrays();
  data.output = elsewhere.data();
  work.clear_sums();
  launch_rows(work, data);
  EXPECT_FALSE(work.has_run(1));
}

TEST(bench_row_job, notices_a_follower_that_ran_before_its_batch) {
  if (!gpu_available()) GTEST_SKIP() << "no GPU";
  row_job work(row_body::distinct, make_rows(row_sizes::small, 100, 1), {.followed = true});
  for (const bool early : {false, true}) {
    work.clear_sums();
    if (early) work.follow(nullptr);
    launch_rows(work, work.arrays());
    if (!early) work.follow(nullptr);
    EXPECT_EQ(work.has_run(1), !early);
  }
}

}  // namespace
}  // namespace warploom::bench
