// What a whole group offers, at every width and on every path.
#include <algorithm>
#include <numeric>
#include <random>

#include "device/group_tasks.cuh"

namespace warploom::test {
namespace {

class in_a_group : public backend_test {
 protected:
  using group_runtime = runtime<use_group, stand_in_warpgroups, spawn_in_warpgroups, take_aligned<128>,
                                take_swizzle_tile, sum_by_the_last>;
};
WARPLOOM_TEST_ON_BOTH(in_a_group);

TEST_P(in_a_group, collectives_are_right_back_to_back_at_each_width) {
  group_runtime rt{settings()};
  for (u32 warps = 1; warps <= 32; ++warps) {
    SCOPED_TRACE(warps);
    const auto found = rt.make_buffer<findings>(1);
    rt.submit_n(use_group{{warps}, found.data()}, scaled(3000, 2)).wait();
    EXPECT_EQ(found.to_host()[0].units, scaled(3000, 2));
    EXPECT_EQ(found.to_host()[0].wrong, 0U);
  }
}

TEST_P(in_a_group, collectives_are_right_on_each_path) {
  group_runtime rt{settings()};
  expect_nothing_wrong(rt, use_group{{2}}, scaled(100'000, 40));
  expect_nothing_wrong(rt, use_group{{1, 9}}, scaled(100'000, 40));
}

TEST_P(in_a_group, a_long_batch_of_chosen_powers_of_two_runs_at_those_widths) {
  group_runtime rt{settings()};
  expect_nothing_wrong(rt, use_group{{1, 2}}, 2 * rt.info().resident_warps);
}

TEST_P(in_a_group, a_multiple_of_four_warps_has_whole_warpgroups) {
  for (const u32 blocks : {0U, 1U}) {
    group_runtime rt{settings(), {.blocks = blocks}};
    const u32 count = scaled(blocks == 0 ? 100'000 : 3000, 30);
    for (const widths warps : {widths{4}, widths{12}, widths{1, 5}, widths{1, 14}, widths{19, 32}}) {
      SCOPED_TRACE(::testing::Message() << warps.least << " to " << warps.most << " warps, " << blocks << " blocks");
      expect_nothing_wrong(rt, stand_in_warpgroups{warps}, count);
      expect_nothing_wrong(rt, spawn_in_warpgroups{{warps}}, count / 5);
    }
  }
}

TEST_P(in_a_group, memory_is_aligned_as_its_types_and_its_task_ask) {
  for (const bool checked : {false, true}) {
    group_runtime rt{{.backend = GetParam(), .checked = checked}};
    const auto spills = static_cast<u32>(rt.info().max_shared_bytes);
    for (const widths warps : {widths{1}, widths{1, 3}}) {
      expect_nothing_wrong(rt, take_aligned<128>{warps}, scaled(100'000, 60));
      expect_nothing_wrong(rt, take_swizzle_tile{{warps}}, scaled(100'000, 60));
    }
    expect_nothing_wrong(rt, take_aligned<128>{{4}, spills}, scaled(300, 2));
    expect_nothing_wrong(rt, take_swizzle_tile{{{4}, spills - 3500}}, scaled(300, 6));
  }
}

TEST_P(in_a_group, the_padding_of_an_alignment_counts_against_the_limit) {
  group_runtime rt{{.backend = GetParam(), .spill_bytes = 1 << 20}};
  const take_swizzle_tile task{{{1}, (1 << 20) - 2048}};
  EXPECT_THAT([&] { rt.submit_n(task, 1); }, throws_with("and 896 for its alignment", "limit is 1048576"));
}

struct take_unstated_tile : take_aligned<256> {};

TEST_P(in_a_group, a_type_that_needs_an_alignment_which_its_task_lacks_is_named) {
  const auto run = [&] {
    runtime<take_unstated_tile> rt{settings()};
    const auto found = rt.make_buffer<findings>(1);
    exit_with_error_of([&] { rt.submit_n(take_unstated_tile{{{1}, 0, found.data()}}, 1).wait(); });
  };
  EXPECT_EXIT(run(), ::testing::ExitedWithCode(1), "unit 0 took a type that is aligned to 256.*alignment = 256");
}

TEST_P(in_a_group, an_atomic_that_acquires_sees_what_came_before_those_that_released) {
  group_runtime rt{settings()};
  const u32 units = scaled(2000, 40);
  const u32 rounds = scaled(50, 3);
  const auto parts = rt.make_buffer<u32>(units);
  const auto words = rt.make_buffer<u32>(2);
  for (u32 round = 0; round < rounds; ++round) {
    rt.submit_n(sum_by_the_last{parts.data(), words.data(), words.data() + 1, units}, units);
  }
  EXPECT_THAT(words.to_host(), ::testing::ElementsAre(0, units * (units + 1) / 2 * (rounds * (rounds + 1) / 2)));
}

}  // namespace
}  // namespace warploom::test
