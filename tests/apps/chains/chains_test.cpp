#include "chains/chains.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "apps/common/program_test.hpp"
#include "chains/chain_runner.hpp"

namespace warploom::chains {
namespace {

using test::throws_with;
using testing::HasSubstr;

std::vector<chain_result> all_references(const std::vector<float>& tiles) {
  std::vector<chain_result> results(tiles.size() / chain_floats);
  for (std::uint32_t chain = 0; chain < results.size(); ++chain) results[chain] = reference_result(tiles, chain);
  return results;
}

// The generated x and residuals both have variance 1, for which theory gives a standard error of 1 / sqrt(n).
TEST(chains_reference, finds_the_standard_error_that_theory_gives) {
  double mean = 0;
  for (const chain_result& each : all_references(generate_tiles(100, 0, 1))) mean += each.standard_error / 100;
  EXPECT_NEAR(mean * std::sqrt(tile_floats), 1, 0.03);
}

TEST(chains_reference, ends_the_asked_fraction_early) {
  const std::vector<chain_result> results = all_references(generate_tiles(1000, 0.9, 1));
  EXPECT_NEAR(std::ranges::count(results, 0.0F, &chain_result::standard_error), 900, 30);
}

TEST(chains_reference, rejects_a_wrong_or_unfinished_chain) {
  const std::vector<float> tiles = generate_tiles(8, 0, 1);
  std::vector<chain_result> results = all_references(tiles);
  EXPECT_NO_THROW(check_results(tiles, results, 8));
  results[5].standard_error *= 1.001F;
  EXPECT_THAT([&] { check_results(tiles, results, 8); }, throws_with<std::runtime_error>("chain 5"));
  results[5].standard_error = 0;
  EXPECT_THROW(check_results(tiles, results, 1), std::runtime_error);
}

class chains_app : public test::program_test {
 protected:
  chains_app() : program_test("warploom-chains") {}
};
WARPLOOM_TEST_ON_BOTH(chains_app);

TEST_P(chains_app, match_the_reference_whatever_ends_early) {
  const std::uint32_t chains = scaled(10'000, 24);
  for (const double early_exit : {0.0, 0.5, 1.0}) {
    const std::vector<float> tiles = generate_tiles(chains, early_exit, 2);
    chain_runner runner(GetParam(), tiles);
    runner.start().wait();
    EXPECT_NO_THROW(check_results(tiles, runner.results(), 100)) << early_exit;
  }
}

TEST_P(chains_app, end_early_on_a_constant_tile) {
  std::vector<float> tiles = generate_tiles(1, 0, 3);
  std::fill_n(tiles.begin(), tile_floats, 0.0F);
  chain_runner runner(GetParam(), tiles);
  runner.start().wait();
  EXPECT_THAT(runner.results(), ::testing::ElementsAre(::testing::FieldsAre(0, 0, 0)));
}

TEST_P(chains_app, run_as_a_program) {
  const test::program_run done =
      run(std::string("--chains 20 --early-exit 0.5 -o out") + (on_gpu() ? " --compare" : ""));
  ASSERT_EQ(done.exit_code, 0) << done.errors;
  EXPECT_THAT(done.errors, HasSubstr(on_gpu() ? "dynamic parallelism" : "CPU back end"));
  EXPECT_THAT(folder.read("out"), ::testing::StartsWith("chain\tcorrelation\tslope\tstandard_error\n0\t"));
  EXPECT_EQ(std::ranges::count(folder.read("out"), '\n'), 21);
}

TEST(chains_program, refuses_a_fraction_above_one) {
  const test::program_run refused = test::run_program({}, "warploom-chains", "--early-exit 50");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.errors, HasSubstr("--early-exit"));
}

}  // namespace
}  // namespace warploom::chains
