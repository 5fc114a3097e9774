// How crews divide a batch.
#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <vector>

#include <warploom/device/policy/shares.hpp>

namespace warploom::detail {
namespace {

TEST(whole_groups, are_those_that_start_at_a_multiple_of_their_width_and_lack_no_warp) {
  std::mt19937 random{1};
  for (u32 trial = 0; trial < 2000; ++trial) {
    u32 idle = trial == 0 ? all_lanes : 0;
    for (u32 draw = 0; draw < 3; ++draw) idle |= random();  // so that most warps are idle
    for (u32 width = 1; width <= most_warps; ++width) {
      u32 expected = 0;
      for (u32 first = 0; first + width <= most_warps; first += width) {
        const u32 group = low_bits(width) << first;
        if ((idle & group) == group) expected |= group;
      }
      ASSERT_EQ(whole_groups(idle, width), expected) << idle << " at " << width;
    }
  }
}

queue_extent only_queue(u32 units, u32 width = 1) {
  return {.batch_work = units * width, .units = units, .width = width};
}

TEST(first_shares, cover_a_queue_evenly_unless_they_say_that_it_has_a_tail) {
  for (const u32 blocks : {1U, 3U, 131U, 263U}) {
    for (const u32 width : {1U, 2U, 3U, 8U, 32U}) {
      for (const u32 units : {0U, 1U, 130U, 300U, 5000U, 1'000'000U}) {
        const first_deal deal{blocks, 32, only_queue(units, width)};
        std::vector<u32> shares;
        u32 total = 0;
        for (u32 rank = 0; rank < blocks; ++rank) total += shares.emplace_back(deal.share(rank));
        const auto [least, most] = std::ranges::minmax(shares);
        ASSERT_LT(total, units + blocks);
        ASSERT_EQ(most, std::min(divide_up(units, blocks), divide_up(64U, width)))
            << units << " of " << width << " on " << blocks;
        ASSERT_EQ(deal.has_tail(), total < units);
        if (least >= 16) {  // long shares have equal work, in which a wide unit may start or just miss
          ASSERT_LE(most - least, width == 1 ? 0U : 1U);
        } else {
          ASSERT_LE(total, units);
        }
      }
    }
  }
}

TEST(first_shares, give_no_block_more_than_two_rounds_of_any_mix_of_widths_and_a_short_batch_only_one) {
  constexpr u32 blocks = 131;
  std::mt19937 random{2};
  for (u32 trial = 0; trial < 300; ++trial) {
    std::vector<queue_extent> queues;
    u32 work = 0;
    for (u32 width = most_warps; width != 0; width /= 2) {
      queues.push_back(
          {.work_before = work, .units = static_cast<u32>(random() % (20 * trial / width + 1)), .width = width});
      work += queues.back().units * width;
    }
    std::vector<u32> loads(blocks);
    for (queue_extent& queue : queues) {
      queue.batch_work = work;
      const first_deal deal{blocks, 32, queue};
      u32 total = 0;
      for (u32 rank = 0; rank < blocks; ++rank) {
        total += deal.share(rank);
        loads[rank] += deal.share(rank) * queue.width;
      }
      ASSERT_EQ(deal.has_tail(), total < queue.units);
    }
    ASSERT_LE(std::ranges::max(loads), work <= blocks * 32 ? 32U : 64U) << work;
  }
}

TEST(dealing, is_a_permutation) {
  for (const u32 units : {0U, 5U, 263U, 1000U, 10'000U, 50'000U}) {
    const first_deal::hands cards = first_deal{263, 32, only_queue(units)}.cards();
    std::vector<int> taken(units);
    for (u32 rank = 0; rank < units; ++rank) ++taken.at(cards.place(rank));
    EXPECT_THAT(taken, ::testing::Each(1));
  }
}

TEST(dealing, starts_each_long_share_with_one_of_the_costliest) {
  for (const u32 units : {5000U, 10'000U, 50'000U}) {
    const first_deal deal{263, 32, only_queue(units)};
    ASSERT_GT(deal.cards().count, 245U);
    for (u32 rank = 0, start = 0; rank < deal.cards().count; start += deal.share(rank++)) {
      ASSERT_EQ(deal.cards().place(rank), start) << units;
    }
  }
}

TEST(dealing, leaves_a_queue_sorted_if_wider_ones_fill_the_first_shares) {
  const queue_extent last{.batch_work = 131 * 64 + 7000, .work_before = 131 * 64, .units = 7000, .width = 1};
  const first_deal::hands cards = first_deal{131, 32, last}.cards();
  for (u32 rank = 0; rank < 7000; ++rank) ASSERT_EQ(cards.place(rank), rank);
}

constexpr u32 crew_slice = 8000;

u32 share_after(u32 share_ns, u32 fair) {
  crew_pacing pacing = crew_pacing::first(~0U - 5 * crew_slice, fair);  // so that the clock wraps
  for (u32 turn = 1; turn <= 20; ++turn)
    pacing = pacing.after_share(crew_slice, ~0U - 5 * crew_slice + turn * share_ns);
  return pacing.share(1);
}

TEST(later_shares, grow_while_they_are_quick_and_shrink_to_one_unit_while_they_are_slow) {
  EXPECT_EQ(share_after(crew_slice / 2, 1'000'000), largest_share);
  EXPECT_EQ(share_after(3 * crew_slice, 1'000'000), most_warps);
  EXPECT_EQ(share_after(10 * crew_slice, 1'000'000), 1U);
}

TEST(later_shares, are_fetched_earlier_the_quicker_the_units_are) {
  const crew_pacing slow = crew_pacing::first(0, 1'000'000);
  const crew_pacing quick = slow.after_share(crew_slice, crew_slice / 2);
  EXPECT_EQ(slow.lead(1), 4U);
  EXPECT_EQ(quick.lead(1), 16U);
  EXPECT_EQ(quick.lead(8), 2U);
  EXPECT_EQ(slow.lead(most_warps), 1U);
}

TEST(later_shares, are_one_round_when_what_the_crew_knows_of_the_batch_is_old) {
  const crew_pacing quick = crew_pacing::first(0, 1000).after_share(crew_slice, 0).after_share(crew_slice, 0);
  EXPECT_EQ(quick.after_share(crew_slice, 5 * crew_slice).share(1), 256U);
  EXPECT_EQ(quick.after_share(crew_slice, 9 * crew_slice).share(1), most_warps);
}

TEST(later_shares, leave_a_tail_and_are_never_empty) {
  EXPECT_EQ(share_after(crew_slice / 2, 400), 200U);
  EXPECT_EQ(share_after(crew_slice / 2, 6), 6U);
  EXPECT_EQ(share_after(crew_slice / 2, 0), 1U);
}

}  // namespace
}  // namespace warploom::detail
