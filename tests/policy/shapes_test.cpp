// What shape of launch a batch gets, with the limits of each architecture.
#include <gmock/gmock.h>

#include <warploom/device/layout/block_map.hpp>
#include <warploom/host/error.hpp>

#include "platform/geometry.hpp"

namespace warploom::detail {
namespace {

/// Its runtime has a light task and then a heavy one.
struct architecture {
  architecture(const char* name, u32 sms, u32 sm_kilobytes, u32 sm_warps, const options& settings = {})
      : facts{.name = name,
              .sm_count = sms,
              .shared_bytes = (sm_kilobytes - 1) << 10,
              .sm_shared_bytes = sm_kilobytes << 10,
              .sm_warps = sm_warps,
              .light = {true, false}},
        gpu{choose_geometry(facts, {.block_warps = 32, .max_warps = 32}, settings, {})},
        shapes{facts, gpu.limits, {}} {}
  architecture(const architecture&) = delete;
  architecture& operator=(const architecture&) = delete;

  workload placed(u32 count) const { return {.count = count, .arena_pages = gpu.limits.arena_pages, .direct = false}; }

  device_facts facts;
  grid gpu;
  shape_policy shapes;
};

architecture hopper(const options& settings = {}) { return {"sm_90", 132, 228, 64, settings}; }

workload direct(u32 count, u32 bytes_a_warp, u8 type = 0) {
  return {.count = count, .arena_pages = divide_up(bytes_a_warp, page_bytes) * 32, .type = type};
}

void check_every_size(const architecture& on) {
  for (u32 bytes = 0; bytes <= on.gpu.limits.part_pages() * page_bytes; bytes += page_bytes) {
    const workload work = direct(100'000, bytes);
    const launch_shape shape = on.shapes.best_for(work);
    grid launch = on.gpu;
    on.shapes.apply(shape, launch);
    const u32 blocks_an_sm = launch.sizes.blocks / on.facts.sm_count;
    const u32 block_bytes = arena_offset + launch.sizes.arena_pages * page_bytes;
    SCOPED_TRACE(on.facts.name + " at " + std::to_string(bytes));
    ASSERT_TRUE(on.shapes.can_run(shape, work) && on.shapes.can_run(on.shapes.full(), work));
    ASSERT_GE(launch.part_bytes, bytes);
    ASSERT_LE(block_bytes, on.facts.shared_bytes);
    ASSERT_LE(blocks_an_sm * (block_bytes + 1024), shape.sm_bytes);
    ASSERT_LE(shape.sm_bytes, on.facts.sm_shared_bytes);
    ASSERT_LE(blocks_an_sm * 32, on.facts.sm_warps);
    ASSERT_EQ(launch.sizes.max_shared_bytes, on.gpu.limits.max_shared_bytes);
  }
}

TEST(shapes, count_the_warps_of_wide_units_toward_a_dense_launch) {
  const architecture on = hopper();
  workload work = direct(2000, 128);
  EXPECT_FALSE(on.shapes.best_for(work).dense);
  work.least_warps = 16;
  EXPECT_TRUE(on.shapes.best_for(work).dense);
}

TEST(shapes, hold_their_batch_and_fit_an_sm_of_each_architecture) {
  check_every_size({"sm_80", 108, 164, 64});
  check_every_size({"sm_86", 84, 100, 48});
  check_every_size({"sm_89", 128, 100, 48});
  check_every_size(hopper());
}

TEST(shapes, take_the_least_of_an_sm_that_will_do) {
  const auto kilobytes = [](const architecture& on, u32 bytes) {
    return on.shapes.best_for(direct(100'000, bytes)).sm_bytes >> 10;
  };
  EXPECT_EQ(kilobytes(hopper(), 1024), 100U);
  EXPECT_EQ(kilobytes(hopper(), 1792), 132U);
  EXPECT_EQ(kilobytes(hopper(), 2048), 100U);  // in one block
  EXPECT_EQ(kilobytes({"sm_80", 108, 164, 64}, 1024), 100U);
  EXPECT_EQ(kilobytes({"sm_86", 84, 100, 48}, 1024), 64U);
  EXPECT_EQ(kilobytes({"sm_89", 128, 100, 48}, 512), 32U);
}

TEST(shapes, are_dense_only_for_a_light_direct_batch_of_many_rounds_on_a_gpu_with_no_spare_sm) {
  const architecture on = hopper();
  EXPECT_TRUE(on.shapes.best_for(direct(100'000, 1024)).dense);
  EXPECT_FALSE(on.shapes.best_for(direct(100'000, 1024, 1)).dense);
  EXPECT_FALSE(on.shapes.best_for(direct(10'000, 1024)).dense);
  EXPECT_EQ(on.shapes.best_for(on.placed(100'000)), on.shapes.full());
  EXPECT_FALSE(hopper({.spare_sms = 1}).shapes.best_for(direct(100'000, 1024)).dense);
  EXPECT_EQ(on.shapes.largest_dense().sm_bytes, 132U << 10);
  EXPECT_FALSE((architecture{"sm_86", 84, 100, 48}.shapes.largest_dense().dense));
}

TEST(shapes, grow_at_once_and_shrink_only_after_enough_work) {
  architecture on = hopper();
  const launch_shape full = on.shapes.full();
  const launch_shape small = on.shapes.best_for(direct(10'000, 1024));
  EXPECT_EQ(on.shapes.follow(small, on.placed(2)), full);
  for (u32 turn = 0; turn < 100; ++turn) {
    ASSERT_EQ(on.shapes.follow(full, direct(10'000, 1024)), full);
    ASSERT_EQ(on.shapes.follow(full, on.placed(10'000)), full);
  }
  for (u32 turn = 0; turn < 3; ++turn) ASSERT_EQ(on.shapes.follow(full, direct(10'000, 1024)), full);
  EXPECT_EQ(on.shapes.follow(full, direct(10'000, 1024)), small);
  EXPECT_EQ(on.shapes.follow(full, direct(100'000, 1024)), on.shapes.best_for(direct(100'000, 1024)));
}

TEST(shapes, do_not_change_for_a_count_that_is_only_a_bound) {
  architecture on = hopper();
  const launch_shape full = on.shapes.full();
  workload unknown = direct(1'000'000, 1024);
  unknown.count_is_bound = true;
  for (u32 turn = 0; turn < 100; ++turn) ASSERT_EQ(on.shapes.follow(full, unknown), full);
  EXPECT_NE(on.shapes.follow(full, direct(1'000'000, 1024)), full);
}

TEST(shapes, have_the_worker_for_graphs_only_for_a_graph_or_to_take_over) {
  architecture on = hopper();
  EXPECT_FALSE(on.shapes.full().graphs);
  on.shapes.allow_graphs();
  workload graph = direct(100'000, 1024);
  graph.has_edges = true;
  const launch_shape shape = on.shapes.best_for(graph);
  EXPECT_TRUE(shape.graphs && !shape.dense);
  EXPECT_TRUE(on.shapes.can_run(shape, graph) && on.shapes.can_run(on.shapes.full(), graph));
  for (const workload& work : {direct(1, 128), direct(10'000, 1024), direct(100'000, 1024), on.placed(100'000)}) {
    EXPECT_FALSE(on.shapes.best_for(work).graphs);
    EXPECT_FALSE(on.shapes.can_run(on.shapes.best_for(work), graph));
  }
}

TEST(shapes, do_not_change_for_a_little_more_cache) {
  architecture on = hopper();
  const launch_shape larger = on.shapes.best_for(direct(100'000, 1792));
  EXPECT_EQ(on.shapes.follow(larger, direct(1'000'000, 1024)), larger);
}

TEST(shapes, all_have_an_arena_that_is_pinned) {
  const architecture on = hopper({.arena_bytes = 40'000});
  EXPECT_EQ(on.gpu.limits.max_shared_bytes, 40'000U);
  for (const workload& work : {direct(100'000, 128), direct(10, 128), on.placed(100'000)}) {
    EXPECT_EQ(on.shapes.best_for(work).arena_pages, divide_up(40'000 + 2 * guard_bytes, page_bytes));
  }
  EXPECT_THAT([] { hopper({.arena_bytes = 228 << 10}); },
              ::testing::ThrowsMessage<error>(::testing::HasSubstr("arena_bytes")));
}

}  // namespace
}  // namespace warploom::detail
