// Which warps of a block a graph's unit takes.
#include <gtest/gtest.h>

#include <bit>
#include <random>

#include <warploom/device/policy/spans.hpp>

#include "policy/geometries.hpp"

namespace warploom::detail {
namespace {

TEST(a_span, is_the_fewest_warps_that_hold_both_the_group_and_its_memory) {
  for (u32 part = 1; part <= large_gpu.part_pages(); ++part) {
    for (u32 pages = 0; pages <= large_gpu.arena_pages; ++pages) {
      for (const u32 warps : {1U, 3U, 32U}) {
        const u32 expected = std::min(std::max(warps, divide_up(pages, part)), large_gpu.block_warps);
        ASSERT_EQ(span_of(large_gpu, part, footprint::of(pages, warps)), expected) << pages << " pages of " << part;
      }
    }
  }
}

/// The first warp of the lowest span that is all `free`, found the slow way.
u32 lowest_fit(u32 span, u32 free, u32 starts) {
  for (u32 first = 0; first + span <= most_warps; first += std::bit_floor(span)) {
    if ((low_bits(span) << first & ~free) == 0 && has_bit(starts, first)) return bit(first);
  }
  return 0;
}

TEST(a_span, lies_at_the_lowest_aligned_place_that_is_free_and_in_the_favoured_half_if_it_can) {
  std::mt19937 random{1};
  for (u32 trial = 0; trial < 20'000; ++trial) {
    u32 free = random();
    for (u32 more = trial % 7; more != 0; --more) free |= random();
    const u32 span = random() % most_warps + 1;
    const u32 favoured = half_around(random() % most_warps, most_warps);
    const u32 best = lowest_fit(span, free, favoured);
    const span_finder finder{span};
    const u32 first = finder.first_of(free, favoured);
    ASSERT_EQ(first, best != 0 ? best : lowest_fit(span, free, ~0U)) << span << " among " << free;
    ASSERT_EQ(finder.warps_from(first), first != 0 ? low_bits(span) << std::countr_zero(first) : 0);
  }
}

}  // namespace
}  // namespace warploom::detail
