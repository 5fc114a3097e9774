// How a short batch is dealt.
#include <gtest/gtest.h>

#include <random>

#include <warploom/device/policy/pieces.hpp>

namespace warploom::detail {
namespace {

census mixed_census(std::mt19937& random, u32 block_warps) {
  census made{};
  const u32 scale = bit(random() % 11);
  for (u32 queue = 0, end = 0; queue < crew_queues; ++queue) {
    if (made.width(queue) <= block_warps && random() % 3 != 0) end += random() % (scale << queue / 2);
    made.ends[queue] = end;
  }
  return made;
}

/// For each entry, the warps that come to it. Checks on the way that groups are aligned, and only ever split.
std::vector<u32> warps_by_entry(const census& units, deal cut, u32 block_warps) {
  const piece_table table = lay_out_pieces(units, cut);
  std::vector<u32> warps(units.ends[crew_queues - 1]);
  for (u32 piece = 0; piece < cut.pieces; ++piece) {
    for (u32 warp = 0; warp < block_warps; ++warp) {
      for (u32 turn = 0, last_width = most_warps; turn < table.free_turn; ++turn) {
        const dealt_unit own = unit_in_turn(table, piece, turn, warp);
        EXPECT_LE(own.width, last_width);
        if (own.width == 1 && turn + 1 < table.free_turn) ADD_FAILURE() << "a warp leaves its turns at a narrow unit";
        last_width = own.width;
        if (own.width == 0) continue;
        EXPECT_EQ(unit_in_turn(table, piece, turn, warp - warp % own.width).entry, own.entry);
        ++warps.at(own.entry);
      }
    }
    for (u32 claim = 0; unit_of_claim(table, piece, claim).width != 0; ++claim) {
      ++warps.at(unit_of_claim(table, piece, claim).entry);
    }
  }
  return warps;
}

TEST(pieces, give_each_unit_exactly_its_warps) {
  std::mt19937 random{1};
  int dealt = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    const u32 block_warps = trial % 3 == 0 ? 2 + random() % 31 : most_warps;
    const census units = trial % 2 == 0 ? mixed_census(random, block_warps)
                                        : census::of_even(1 + random() % bit(trial % 13), 1 + random() % block_warps);
    const u32 blocks = 1 + random() % 140;
    const deal cut = choose_deal(units, {blocks, block_warps, 8, trial % 5 == 0 ? static_cast<u32>(random() % 99) : 0});
    if (cut.pieces == 0) continue;
    ++dealt;
    ASSERT_LE(cut.pieces, blocks);
    ASSERT_LE(cut.round, block_warps);
    std::vector<u32> expected;
    for (u32 queue = 0; queue < crew_queues; ++queue) expected.resize(units.ends[queue], units.width(queue));
    ASSERT_EQ(warps_by_entry(units, cut, block_warps), expected) << "trial " << trial;
  }
  EXPECT_GT(dealt, 1000);
}

TEST(pieces, of_a_small_batch_take_few_blocks_and_of_a_larger_one_spread) {
  const dealing_room room{131, 32, 4};
  EXPECT_EQ(choose_deal(census::of_even(32, 1), room).pieces, 8);
  EXPECT_EQ(choose_deal(census::of_even(1310, 1), room).pieces, 131);
  EXPECT_EQ(choose_deal(census::of_even(1310, 1), room).round, 10);
}

TEST(pieces, of_a_batch_in_a_crowd_are_fewer_and_fuller) {
  const census units = census::of_even(2048, 1);
  EXPECT_EQ(choose_deal(units, {131, 32, 4, 3}).pieces, 64);
  EXPECT_EQ(choose_deal(units, {131, 32, 4, 40}).pieces, 6);
}

TEST(pieces, are_not_made_of_a_long_batch_or_without_blocks) {
  EXPECT_NE(choose_deal(census::of_even(131 * 32 * 4, 1), {131, 32, 4}).pieces, 0);
  EXPECT_EQ(choose_deal(census::of_even(131 * 32 * 4 + 1, 1), {131, 32, 4}).pieces, 0);
  EXPECT_EQ(choose_deal(census::of_even(5, 1), {0, 32, 4}).pieces, 0);
}

TEST(pieces, have_cells_that_tell_one_lap_from_the_next_and_from_zero) {
  for (const u32 ticket : {0U, 77U, ~0U}) {
    const piece_cell cell = piece_cell::of(ticket, ~0U - 4, 255, 5);
    EXPECT_TRUE(cell.is_for(ticket));
    EXPECT_FALSE(cell.is_for(ticket + piece_cell::count));
    EXPECT_FALSE(piece_cell{}.is_for(ticket));
    EXPECT_EQ(std::tuple(cell.sequence(), cell.index(), cell.depth()), std::tuple(~0U - 4, 255U, 5U));
  }
}

}  // namespace
}  // namespace warploom::detail
