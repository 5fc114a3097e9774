#include <gmock/gmock.h>

#include <algorithm>
#include <vector>

#include "apps/common/program_test.hpp"
#include "stream/pipeline.hpp"
#include "stream/readings.hpp"
#include "stream/stages.hpp"

namespace warploom::stream {
namespace {

using test::throws_with;
using testing::HasSubstr;

std::vector<float> readings(std::size_t count) {
  std::vector<float> values(count);
  generate_readings(values, 1);
  return values;
}

TEST(stream_chunking, covers_any_length_within_the_cap) {
  for (const std::uint64_t elements : {1ULL, 1024ULL, 19'695'844ULL, (1ULL << 32) + 5, 1ULL << 40}) {
    for (const std::uint64_t cap : {16ULL << 10, 100'000ULL, 32ULL << 20, 1ULL << 40}) {
      const chunking cut = choose_chunking(elements, cap);
      const std::uint64_t last = cut.chunks() - 1;
      EXPECT_LE(cut.device_floats() * sizeof(float), cap);
      EXPECT_GE(cut.slots, 4U);
      EXPECT_EQ(cut.host_offset(last) + cut.floats_in(last), elements);
      EXPECT_LE(cut.device_offset(last) + std::uint64_t{cut.tiles_in(last)} * tile_floats, cut.device_floats());
    }
  }
}

TEST(stream_reference, sends_a_twentieth_to_the_costly_stage) {
  EXPECT_NEAR(std::ranges::count_if(readings(100'000), [](float raw) { return is_bright(calibrate(raw)); }), 5'000,
              300);
}

TEST(stream_reference, inverts_the_counters_response) {
  for (const float rate : {0.95F, 1.0F}) {
    const float true_rate = undo_dead_time(rate);
    EXPECT_NEAR(true_rate * std::exp(-0.3F * true_rate), rate, 1e-6);
  }
}

TEST(stream_reference, rejects_a_wrong_element) {
  std::vector<float> results = readings(1'000);
  std::ranges::transform(results, results.begin(), reference_result);
  EXPECT_NO_THROW(check_results(results, 1, 1'000));
  results.back() *= 1.001F;
  EXPECT_THAT([&] { check_results(results, 1, 10); }, throws_with<std::runtime_error>("element 999"));
}

class stream_app : public test::program_test {
 protected:
  stream_app() : program_test("warploom-stream") {}
};
WARPLOOM_TEST_ON_BOTH(stream_app);

TEST_P(stream_app, matches_the_reference_and_writes_nothing_past_the_end) {
  for (const std::size_t count : {1, 1023, 1025, 300'001}) {
    const std::vector<float> input = readings(count);
    std::vector<float> output(count + 1, -1);
    std::vector<std::uint64_t> reports;
    pipeline stages(GetParam(), choose_chunking(count, 100'000));
    stages.run(input.data(), output.data(), [&](std::uint64_t done) { reports.push_back(done); });
    EXPECT_NO_THROW(check_results(std::span(output).first(count), 1, count)) << count;
    EXPECT_EQ(output.back(), -1);
    EXPECT_TRUE(std::ranges::is_sorted(reports));
    EXPECT_EQ(reports.back(), count);
  }
}

TEST_P(stream_app, compacts_tiles_that_are_all_bright_or_all_dark) {
  std::vector<float> values(2 * tile_floats, 200);
  for (std::uint32_t i = 0; i < tile_floats; ++i) values[i] = 3950 + static_cast<float>(i) / 8;
  const std::vector<float> input = values;
  pipeline(GetParam(), choose_chunking(values.size(), 1 << 20)).run(values.data(), values.data());
  for (std::size_t i = 0; i < values.size(); ++i) ASSERT_NEAR(values[i], reference_result(input[i]), 1e-3) << i;
}

TEST_P(stream_app, runs_as_a_program) {
  const test::program_run done =
      run(std::string("--elements 100001 --device-memory 64K -o out") + (on_gpu() ? " --compare" : ""));
  ASSERT_EQ(done.exit_code, 0) << done.errors;
  EXPECT_THAT(done.errors, HasSubstr("64 KiB of device memory in 25 chunks"));
  EXPECT_EQ(folder.read("out").size(), 100'001 * sizeof(float));
}

TEST(stream_program, names_the_memory_that_it_lacks) {
  EXPECT_THAT(test::run_program({}, "warploom-stream", "--device-memory 1K").errors, HasSubstr("at least 16384 bytes"));
  EXPECT_THAT(test::run_program({}, "warploom-stream", "--elements 1099511627776").errors, HasSubstr("host memory"));
}

}  // namespace
}  // namespace warploom::stream
