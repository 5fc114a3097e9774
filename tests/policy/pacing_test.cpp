// How much a leader claims at once, and when it looks up.
#include <gtest/gtest.h>

#include <warploom/device/policy/pacing.hpp>

#include "policy/geometries.hpp"

namespace warploom::detail {
namespace {

constexpr u32 slice = 4000;
constexpr u32 plenty = max_units;

/// The run that a leader settles on, if each unit takes this long.
u32 settled_run(u32 unit_ns, u32 run) {
  for (int claim = 0; claim < 20; ++claim) run = next_run(large_gpu, slice, run, run * unit_ns, plenty);
  return run;
}

TEST(runs, settle_where_a_claim_lasts_one_or_two_slices) {
  for (const u32 unit_ns : {40U, 100U, 700U, 3000U}) {
    for (const u32 first : {1U, longest_run}) {
      EXPECT_GE(settled_run(unit_ns, first) * unit_ns, slice) << unit_ns;
      EXPECT_LE(settled_run(unit_ns, first) * unit_ns, 2 * slice) << unit_ns;
    }
  }
}

TEST(runs, stay_between_one_unit_and_the_longest) {
  EXPECT_EQ(settled_run(0, 1), longest_run);
  EXPECT_EQ(settled_run(1'000'000, longest_run), 1U);
}

TEST(runs, leave_every_warp_a_share_of_the_queues_end) {
  for (const geometry& sizes : geometries) {
    for (u32 left = 0; left < 2'000'000; left += 1 + left / 8) {
      const u32 run = next_run(sizes, slice, longest_run, 0, left);
      ASSERT_GE(run, 1U);
      ASSERT_TRUE(run == 1 || run * sizes.resident_warps() < left) << run << " of " << left;
    }
  }
}

TEST(looks, fall_due_sooner_where_tasks_spawn_and_across_the_clocks_wrap) {
  for (const u32 looked_at : {0U, 1U << 31, ~0U - slice}) {
    EXPECT_FALSE(look_is_due(slice, true, looked_at + slice, looked_at));
    EXPECT_TRUE(look_is_due(slice, true, looked_at + 2 * slice, looked_at));
    EXPECT_FALSE(look_is_due(slice, false, looked_at + 2 * slice, looked_at));
    EXPECT_TRUE(look_is_due(slice, false, looked_at + 5 * slice, looked_at));
  }
}

TEST(looks, are_not_due_if_the_scout_read_the_clock_after_the_leader) {
  EXPECT_FALSE(look_is_due(slice, true, 1000, 1000 + slice / 2));
}

TEST(reports, fall_due_after_many_slices_and_across_the_clocks_wrap) {
  for (const u32 reported_at : {0U, ~0U - slice}) {
    EXPECT_FALSE(report_is_due(slice, reported_at + 10 * slice, reported_at));
    EXPECT_TRUE(report_is_due(slice, reported_at + 40 * slice, reported_at));
  }
}

TEST(a_turn_of_spawned_work, ends_at_once_for_a_larger_request_and_after_many_slices_for_any_other) {
  const footprint held = footprint::of(4, 2);
  for (const u32 since : {0U, ~0U - slice}) {
    EXPECT_TRUE(turn_is_over(slice, held, footprint::of(5, 1), since, since));
    EXPECT_TRUE(turn_is_over(slice, held, footprint::of(0, 3), since, since));
    EXPECT_FALSE(turn_is_over(slice, held, held, since, since + 10 * slice));
    EXPECT_TRUE(turn_is_over(slice, held, held, since, since + 20 * slice));
  }
}

TEST(the_line_for_the_spill_pool, has_high_priority_first_and_then_those_that_have_waited_longest) {
  constexpr u64 now = u64{1} << 60;
  constexpr u64 second = 1'000'000'000;
  EXPECT_EQ(spill_rank(false, now - 1000, now), 0U);
  EXPECT_GT(spill_rank(false, now - second, now), 0U);
  EXPECT_GT(spill_rank(false, now - 2 * second, now), spill_rank(false, now - second, now));
  EXPECT_GT(spill_rank(true, now, now), spill_rank(false, now - 2 * second, now));
  EXPECT_GT(spill_rank(true, now - 1, now), spill_rank(true, now, now));
}

}  // namespace
}  // namespace warploom::detail
