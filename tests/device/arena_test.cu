// The arena's lock, between the scout and the relay of one block.
#include <gtest/gtest.h>

#include <warploom/device/block/arena.cuh>

#include "machine.hpp"

namespace warploom::detail {
namespace {

/// Warp 1 holds the lock for many turns, and meanwhile warp 0 stops being the relay.
void park_during_a_round() {
  constexpr u32 barrier = 0;
  arena& space = block_arena();
  const bool relays = warp_index() == 0 && lane_index() == 0;
  if (relays) {
    space.set_relay_mask(bit(0));
    space.require_lock();
  }
  sync_group(barrier, 2, cpu::meeting::sync);
  if (warp_index() == 0) {
    sync_group(barrier, 2, cpu::meeting::sync);
    if (relays) space.clear_relay_mask();
    converge_warp();
  } else {
    const arena_lock lock;
    sync_group(barrier, 2, cpu::meeting::sync);
    for (u32 turn = 0; turn < 100; ++turn) keep_spinning();
    EXPECT_EQ(space.relay_mask(), bit(0));
  }
  sync_group(barrier, 2, cpu::meeting::sync);
  EXPECT_EQ(space.relay_mask(), 0U);
}

TEST(arena_lock, keeps_the_relay_from_leaving_in_the_middle_of_a_round) {
  cpu::machine one_block{1, 2, arena_offset + page_bytes, 1};
  grid gpu{};
  gpu.sizes.blocks = 1;
  one_block.run({park_during_a_round, [](const grid&, u32, std::optional<u32>) { cpu::trap(); }}, gpu);
  EXPECT_FALSE(one_block.trapped());
}

}  // namespace
}  // namespace warploom::detail
