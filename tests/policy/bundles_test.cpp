// Which tasks are narrow, and how much memory their bundles take.
#include <gtest/gtest.h>

#include <set>

#include <warploom/device/policy/bundles.hpp>

namespace warploom::detail {
namespace {

template <unsigned Threads>
struct with_threads {
  static constexpr unsigned threads = Threads;
};

struct with_fields {
  unsigned threads;
  unsigned alignment;
};

struct with_functions {
  static unsigned threads() { return 4; }
  unsigned alignment() const { return threads(); }
};

constexpr geometry eight_warps{.block_warps = 8, .arena_pages = 256, .max_shared_bytes = 256 * page_bytes};

TEST(bundles, are_only_for_a_constant_below_a_warp) {
  EXPECT_EQ(lanes_of<with_threads<4>>, 4);
  EXPECT_FALSE(narrow_task<with_threads<32>>);
  EXPECT_FALSE(narrow_task<with_threads<128>>);
  EXPECT_FALSE(narrow_task<with_fields> || states_alignment<with_fields>);
  EXPECT_FALSE(narrow_task<with_functions> || states_alignment<with_functions>);
}

TEST(bundles, start_equal_units_in_different_banks) {
  for (const u32 bytes : {1U, 16U, 32U, 128U, 1000U, 1024U}) {
    const u32 stride = stride_of<with_threads<4>>(bytes);
    EXPECT_GE(stride, bytes);
    std::set<u32> starts;
    for (u32 unit = 0; unit < 8; ++unit) starts.insert(unit * stride % page_bytes);
    EXPECT_EQ(starts, (std::set<u32>{0, 16, 32, 48, 64, 80, 96, 112})) << bytes;
  }
}

TEST(bundles, take_their_sum_up_to_a_part_and_always_their_largest_unit) {
  const auto bytes_for_eight = [](u32 each, bool alone) -> std::size_t {
    bundle_demand<with_threads<4>> sum;
    sum.add(each, 0, alone ? 1 : 8);
    sum.add(impossible_bytes, 0);
    return sum.total(plan_bundles<with_threads<4>>(eight_warps, 100, alone)).shared_bytes;
  };
  EXPECT_EQ(bytes_for_eight(0, false), 0);
  EXPECT_EQ(bytes_for_eight(48, false), 8 * 48);
  EXPECT_EQ(bytes_for_eight(1000, false), 32 * page_bytes);
  EXPECT_EQ(bytes_for_eight(20'000, false), 20'000);
  EXPECT_EQ(bytes_for_eight(33, true), 33);
}

}  // namespace
}  // namespace warploom::detail
