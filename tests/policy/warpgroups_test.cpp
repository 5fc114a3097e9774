#include <gmock/gmock.h>

#include <warploom/device/policy/warpgroups.hpp>

namespace warploom::detail {
namespace {

TEST(warpgroups, are_whole_only_from_a_multiple_of_four) {
  EXPECT_EQ(whole_warpgroups(0xf0e1'ff7f), 0xf000'ff0fU);
  EXPECT_EQ(whole_warpgroups(0b0011'1100), 0U);
}

TEST(warpgroups, start_below_their_leader_and_other_groups_with_it) {
  EXPECT_EQ(first_warp_of(7, 12), 4U);
  EXPECT_EQ(warps_around(7, 12), 0xf0U);
  EXPECT_EQ(first_warp_of(7, 6), 7U);
  EXPECT_EQ(warps_around(7, 6), 0x80U);
}

TEST(warpgroups, are_not_found_in_a_group_that_was_made_without_them) {
  EXPECT_TRUE(group_suits(8, 4));
  EXPECT_TRUE(group_suits(8, 7));
  EXPECT_TRUE(group_suits(7, 3));
  EXPECT_FALSE(group_suits(7, 4));
  EXPECT_FALSE(group_suits(4, 5));
}

TEST(warpgroups, fill_any_block_that_may_need_them) {
  EXPECT_THAT(
      (std::array{block_warps_for(1), block_warps_for(3), block_warps_for(4), block_warps_for(5), block_warps_for(32)}),
      ::testing::ElementsAre(2, 3, 4, 8, 32));
}

TEST(warpgroups, have_ranks_that_skip_the_warps_of_others) {
  const u32 members = rotate_down(0x0f00'00f0, 24);
  EXPECT_EQ(members, 0x0000'f00fU);
  EXPECT_THAT((std::array{nth_bit(members, 0), nth_bit(members, 3), nth_bit(members, 4), nth_bit(all_lanes, 31)}),
              ::testing::ElementsAre(0, 3, 12, 31));
}

}  // namespace
}  // namespace warploom::detail
