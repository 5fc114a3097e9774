// The smallest block that a task's max_warps can ask for: the relay, and one warp that both scouts and runs units.
#include "support/tasks.cuh"

namespace warploom::test {
namespace {

using small_blocks = backend_test;
WARPLOOM_TEST_ON_BOTH(small_blocks);

struct lone_probe : probe {
  static constexpr unsigned max_warps = 1;
};

TEST_P(small_blocks, run_each_unit_once_and_refuse_wider_ones) {
  for (const u32 blocks : {0U, 1U}) {
    runtime<lone_probe> rt{settings(), {.blocks = blocks}};
    EXPECT_EQ(rt.info().max_warps, 1U);
    for (const u32 size : {1U, 40U, 600U}) {
      const auto runs = rt.make_buffer<u32>(size);
      const auto units = random_units(size, size, rt.info().max_shared_bytes, 1, 100);
      for (const bool overlap : {false, true}) rt.submit(lone_probe{{runs.data()}}, units, {.overlap = overlap});
      EXPECT_TRUE(all_equal(runs, 2)) << size << " units on " << blocks << " blocks";
    }
    const std::vector<probe_unit> wide{{.warps = 2}};
    EXPECT_THAT([&] { rt.submit(lone_probe{}, wide); }, throws_with("needs 2 warps"));
  }
}

}  // namespace
}  // namespace warploom::test
