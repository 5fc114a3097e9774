// From a demand to a width and a slab.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "policy/geometries.hpp"

namespace warploom::detail {
namespace {

TEST(slabs, are_the_fewest_pages_that_hold_the_unit_and_its_guards) {
  for (const geometry& sizes : geometries) {
    for (u32 bytes = 0; bytes <= sizes.max_shared_bytes; ++bytes) {
      const u32 held = slab_pages(sizes, bytes) * page_bytes;
      ASSERT_GE(held, bytes + 2 * sizes.guard);
      ASSERT_LT(held, bytes + 2 * sizes.guard + page_bytes);
    }
  }
}

TEST(slabs, of_units_that_spill_are_a_whole_arena) {
  for (const geometry& sizes : geometries) {
    EXPECT_EQ(slab_pages(sizes, 1 << 20), sizes.arena_pages);
    EXPECT_EQ(slab_pages(sizes, impossible_bytes), sizes.arena_pages);
  }
}

u32 automatic_width(const geometry& sizes, u32 bytes, u32 count) { return automatic_widths{sizes, count}(bytes); }

TEST(automatic_widths, are_the_least_that_leave_each_warp_no_more_than_they_say) {
  for (const geometry& sizes : geometries) {
    const automatic_widths width_of{sizes, 1'000'000};
    for (u32 bytes = 0; bytes <= sizes.max_shared_bytes; ++bytes) {
      const u32 warps = width_of(bytes);
      ASSERT_LE(bytes, warps * width_of.most_a_warp(bytes));
      ASSERT_TRUE(warps == 1 || bytes > warps / 2 * 1792) << bytes;
    }
  }
}

TEST(automatic_widths, are_powers_of_two_that_grow_with_the_bytes_and_shrink_with_the_batch) {
  for (const geometry& sizes : geometries) {
    for (u32 count = 1; count < 1'000'000; count *= 3) {
      for (u32 bytes = 0; bytes < 1'000'000; bytes += 777) {
        const u32 warps = automatic_width(sizes, bytes, count);
        ASSERT_TRUE(std::has_single_bit(warps) && warps <= sizes.max_warps) << warps;
        ASSERT_LE(warps, automatic_width(sizes, bytes + 777, count));
        ASSERT_GE(warps, automatic_width(sizes, bytes, count * 3));
      }
    }
  }
}

TEST(automatic_widths, give_a_tiny_unit_one_warp_and_a_whole_arena_the_block) {
  EXPECT_EQ(automatic_width(large_gpu, 100, 1), 1U);
  EXPECT_EQ(automatic_width(large_gpu, large_gpu.max_shared_bytes, 1'000'000), 32U);
}

TEST(automatic_widths, double_the_large_units_of_a_very_small_batch) {
  EXPECT_EQ(automatic_width(large_gpu, 14'000, 500), 16U);
  EXPECT_EQ(automatic_width(large_gpu, 14'000, 1000), 8U);
  EXPECT_EQ(automatic_width(large_gpu, 1000, 500), 2U);
}

TEST(needs, keep_an_explicit_width_and_mark_what_is_impossible) {
  const need kept = resolve(large_gpu, {.shared_bytes = 1001, .warps = 7}, 10);
  EXPECT_EQ(kept.bytes, 1001U);
  EXPECT_EQ(kept.warps, 7U);
  for (const demand asked : {demand{.warps = 0}, demand{.warps = 33}, demand{.warps = -1}, demand{.shared_bytes = -1},
                             demand{.shared_bytes = std::size_t{1} << 32}}) {
    EXPECT_EQ(resolve(large_gpu, asked, 10).bytes, impossible_bytes);
  }
}

TEST(costs, keep_their_order_on_any_scale_and_count_a_negative_one_as_zero) {
  for (int power = -100; power < 100; ++power) {
    EXPECT_LT(cost_code(std::ldexp(1.0F, power)), cost_code(std::ldexp(1.02F, power)));
  }
  EXPECT_EQ(cost_code(-5), cost_code(0));
}

}  // namespace
}  // namespace warploom::detail
