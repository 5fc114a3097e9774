// Segments of every size and width, on both back ends, against std::sort.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "sort/segment_sorter.hpp"
#include "sort/shapes.hpp"
#include "support/fixture.hpp"

namespace warploom::sort {
namespace {

using lengths = std::vector<std::uint64_t>;

class sorter : public test::backend_test {
 protected:
  void expect_sorts(const ragged_array& input, unsigned warps = 0) {
    segment_sorter device(GetParam(), input, warps);
    shared_limit = device.info().max_shared_bytes;
    // Each sort clears the lists of the next.
    for (int round = 0; round < (repeats ? 3 : 1); ++round) device.sort();
    const ragged_array result = device.result();
    const ragged_array expected = sorted_on_host(input);
    ASSERT_EQ(result.offsets, expected.offsets);
    ASSERT_EQ(result.keys.size(), expected.keys.size());
    EXPECT_EQ(std::ranges::mismatch(result.keys, expected.keys).in1 - result.keys.begin(), std::ssize(result.keys))
        << "is the first wrong key, with warps = " << warps;
  }

  std::size_t shared_limit = 0;
  bool repeats = false;
};
WARPLOOM_TEST_ON_BOTH(sorter);

lengths around_tiles() {
  lengths made;
  for (const unsigned edge : {512, 544, 640, 768, 1024, 1536, 2048, 4096, 5000}) {
    made.insert(made.end(), {edge - 1, edge, edge + 1});
  }
  return made;
}

TEST_P(sorter, every_short_length) {
  lengths all(on_gpu() ? 4200 : 600);
  std::iota(all.begin(), all.end(), 0);
  expect_sorts(random_keys(all, 1));
}

TEST_P(sorter, no_segments_and_no_keys) {
  expect_sorts({});
  expect_sorts(random_keys(lengths{0, 0, 0}, 1));
}

TEST_P(sorter, at_any_width) {
  const ragged_array input = random_keys(around_tiles(), 2);
  for (const unsigned warps : {0, 1, 2, 3, 7, 32}) expect_sorts(input, warps);
}

TEST_P(sorter, keys_that_tie_with_each_other_and_with_the_padding) {
  ragged_array input = random_keys(around_tiles(), 3);
  for (std::uint32_t& key : input.keys) key = key % 4 - 2;
  expect_sorts(input);
  std::ranges::fill(input.keys, UINT32_MAX);
  expect_sorts(input);
}

TEST_P(sorter, rising_and_falling_keys) {
  ragged_array input = random_keys(around_tiles(), 4);
  std::iota(input.keys.begin(), input.keys.end(), 0);
  expect_sorts(input);
  std::ranges::reverse(input.keys);
  expect_sorts(input);
}

TEST_P(sorter, giants_of_every_number_of_passes) {
  repeats = on_gpu();
  const std::uint64_t longest = on_gpu() ? 40'000'001 : 70'001;
  expect_sorts(random_keys(lengths{5, 24'576, longest, 700, 27'649, 0, 49'153}, 5));
  EXPECT_GT(longest * sizeof(std::uint32_t), shared_limit);
}

TEST_P(sorter, giants_whose_keys_tie_rise_and_fall) {
  ragged_array input = random_keys(lengths(4, scaled(300'001, 30'001)), 8);
  const auto segment = [&](int index) { return std::span(input.keys).subspan(input.offsets[index], input.offsets[1]); };
  for (std::uint32_t& key : segment(0)) key = key % 4 - 2;
  std::ranges::fill(segment(1), UINT32_MAX);
  std::ranges::sort(segment(2));
  std::ranges::sort(segment(3), std::greater{});
  expect_sorts(input);
}

TEST_P(sorter, many_short_segments_alone_and_among_others) {
  repeats = on_gpu();
  lengths mixed(33'000);
  for (std::size_t i = 0; i < mixed.size(); ++i) mixed[i] = on_gpu() || i < 600 ? i % 33 : 1;
  if (on_gpu()) expect_sorts(random_keys(mixed, 9));
  mixed.insert(mixed.begin() + 77, {33, 64, 65, 2000, 30'000});
  expect_sorts(random_keys(mixed, 10));
}

TEST_P(sorter, every_generated_shape) {
  for (const std::string& name : shape_names()) {
    SCOPED_TRACE(name);
    const unsigned segments = on_gpu() ? 2000 : 60;
    expect_sorts(random_keys(generate_lengths({.name = name, .segments = segments}, 6), 7));
  }
}

TEST(shapes, have_their_median_and_keep_their_limits) {
  for (const std::string& name : shape_names()) {
    const shape_options shape{.name = name, .median = 500, .longest = 900};
    lengths made = generate_lengths(shape, 1);
    EXPECT_EQ(made, generate_lengths(shape, 1)) << name;
    std::ranges::sort(made);
    EXPECT_NEAR(made[made.size() / 2], 500, 25) << name;
    EXPECT_GE(made.front(), 1) << name;
    EXPECT_LE(made.back(), 900) << name;
  }
}

}  // namespace
}  // namespace warploom::sort
