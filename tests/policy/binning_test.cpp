// The host's survey of a batch, and its counting sort.
#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <vector>

#include <warploom/host/binning.hpp>
#include <warploom/host/error.hpp>

#include "policy/geometries.hpp"

namespace warploom::detail {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

template <class T>
T read_at(const std::byte* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

struct surveyed {
  std::vector<need> needs;
  survey found;

  surveyed(const geometry& sizes, const std::vector<demand>& demands) : needs(demands.size()) {
    const auto list = [](const void* all, std::size_t first, std::span<rough_need> rough) {
      list_demands([&](std::size_t index) { return static_cast<const demand*>(all)[index]; }, first, rough);
    };
    const host_units units{nullptr, static_cast<u32>(demands.size()), false,
                           list,    [](const void*, need) {},         demands.data()};
    found = take_survey(sizes, units, needs.data());
  }
};

std::vector<demand> random_demands(const geometry& sizes, u32 count) {
  std::mt19937 random{count};
  const auto up_to = [&](double most) { return std::pow(most, std::uniform_real_distribution<>{}(random)); };
  std::vector<demand> demands(count);
  for (demand& each : demands) {
    each = {up_to(sizes.max_shared_bytes) - 1, random() % 2 == 0 ? 1 : up_to(sizes.max_warps), up_to(100)};
  }
  return demands;
}

TEST(surveys, find_the_largest_of_each_field) {
  const survey found = surveyed(large_gpu, {{500, 1, 1}, {100, 4, 2}, {200, 2, 9}}).found;
  EXPECT_EQ(found.most.bytes, 500U);
  EXPECT_EQ(found.most.warps, 4U);
  EXPECT_EQ(found.most.cost, cost_code(9));
}

TEST(surveys, see_one_odd_unit_wherever_it_lies) {
  for (const u32 count : {1U, 2U, 3U, 4U, 5U, 8U, 9U, 1030U}) {
    for (u32 odd = 0; odd < count; ++odd) {
      std::vector<demand> demands(count, {100, 2, 1});
      demands[odd] = {5000, 7, 3};
      const survey found = surveyed(large_gpu, demands).found;
      ASSERT_TRUE(found.most.bytes == 5000 && found.most.warps == 7 && found.most.cost == cost_code(3)) << odd;
      ASSERT_EQ(found.bytes_differ() && found.widths_differ() && found.costs_differ(), count > 1) << odd;
    }
  }
}

TEST(surveys, resolve_each_demand_as_the_device_does) {
  std::vector<demand> demands = random_demands(large_gpu, 3000);
  demands[5].warps = auto_warps;
  demands[1500].warps = 0;
  demands[2500].warps = 65'537;
  demands[2999].shared_bytes = -1;
  const surveyed batch{large_gpu, demands};
  for (u32 index = 0; index < demands.size(); ++index) {
    const need expected = resolve(large_gpu, demands[index], demands.size());
    ASSERT_EQ(same_bits<u64>(batch.needs[index]), same_bits<u64>(expected)) << index;
  }
}

TEST(surveys, ask_for_a_sort_only_where_the_order_matters) {
  const auto sorts = [](const std::vector<demand>& demands) {
    return choose_route(large_gpu, surveyed(large_gpu, demands).found, false).sorted;
  };
  EXPECT_FALSE(sorts({}));
  EXPECT_FALSE(sorts({{100'000, 4, 3}, {100'000, 4, 3}}));
  EXPECT_FALSE(sorts({{100}, {2000}}));
  EXPECT_TRUE(sorts({{100}, {100'000}}));
  EXPECT_TRUE(sorts({{100, 1, 1}, {100, 1, 50}}));
}

TEST(surveys, widen_a_whole_stretch_as_the_device_does_and_bound_what_a_warp_gets) {
  for (const geometry& sizes : geometries) {
    for (const u32 count : {1U, 7U, 300U, 20'000U}) {
      std::vector<demand> demands = random_demands(sizes, count);
      for (demand& each : demands) each.warps = auto_warps;
      const surveyed batch{sizes, demands};
      for (u32 index = 0; index < count; ++index) {
        const need each = batch.needs[index];
        ASSERT_EQ(same_bits<u64>(each), same_bits<u64>(resolve(sizes, demands[index], count))) << index;
        ASSERT_LE(each.bytes, each.warps * batch.found.bytes_a_warp);
        ASSERT_TRUE(each.warps >= batch.found.least.warps && each.warps <= batch.found.most.warps);
      }
    }
  }
}

TEST(routes, are_direct_for_chosen_powers_of_two_that_fill_the_grid_twice) {
  const u32 part = large_gpu.part_pages() * page_bytes;
  const auto is_direct = [&](u32 warps, demand last) {
    std::vector<demand> demands(warps / 2, {2 * part, 2});
    demands.push_back(last);
    return choose_route(large_gpu, surveyed(large_gpu, demands).found, false).direct;
  };
  const u32 twice = 2 * large_gpu.resident_warps();
  EXPECT_TRUE(is_direct(twice - 8, {8 * part, 8}));
  EXPECT_FALSE(is_direct(twice - 10, {8 * part, 8}));
  EXPECT_FALSE(is_direct(twice, {8 * part + 1, 8}));
  EXPECT_FALSE(is_direct(twice, {100, 6}));
}

TEST(routes, are_direct_if_the_warps_run_out_first_and_the_widths_are_equal_or_automatic) {
  const auto route_of = [](const std::vector<demand>& demands, bool spawns = false) {
    return choose_route(large_gpu, surveyed(large_gpu, demands).found, spawns);
  };
  const u32 part = large_gpu.part_pages() * page_bytes;
  EXPECT_TRUE(route_of({{100}, {part}}).direct);
  EXPECT_FALSE(route_of({{100}, {part + 1}}).direct);
  EXPECT_TRUE(route_of({{100, 4}, {4 * part, 4}}).direct);
  EXPECT_FALSE(route_of({{100, 4}, {4 * part + 1, 4}}).direct);
  EXPECT_TRUE(route_of({{100}, {32 * part, auto_warps}}).direct);
  EXPECT_FALSE(route_of({{100}, {100, 4}}).direct);
  EXPECT_TRUE(route_of({{100, 3}, {200, 3}}).direct);
  EXPECT_FALSE(route_of({{100, 3}, {200, 2}}).direct);
  EXPECT_FALSE(route_of({{100}}, true).direct);
  EXPECT_FALSE(route_of({{1 << 20, auto_warps}}).direct);
  EXPECT_EQ(route_of({{100}, {1000}}).arena_pages, 32 * 1024 / page_bytes);
  EXPECT_EQ(route_of({{100}}, true).arena_pages, large_gpu.arena_pages);
}

/// Bins random units, each of which is its own index times 7, and checks all that the device relies on.
void check_binning(const geometry& sizes, u32 count) {
  const surveyed batch{sizes, random_demands(sizes, count)};
  std::vector<u32> units(count);
  for (u32 index = 0; index < count; ++index) units[index] = index * 7;
  constexpr std::size_t stride = entry_bytes(sizeof(u32));
  std::vector<std::byte> binned(queue_table_bytes + count * stride);
  bin_entries(sizes, {batch.needs, reinterpret_cast<const std::byte*>(units.data()), sizeof(u32)}, batch.found.most,
              {.sorted = true, .by_width = batch.found.widths_differ()}, sizes.blocks, binned.data());

  std::vector<int> seen(count);
  u32 place = 0;
  for (u32 queue = 0; queue < queue_count; ++queue) {
    const auto bounds = read_at<queue_bounds>(binned.data() + queue * sizeof(queue_bounds));
    ASSERT_TRUE(bounds.end >= place && bounds.end <= count);
    for (u16 ceiling = batch.found.most.cost; place < bounds.end; ++place) {
      const std::byte* entry = binned.data() + queue_table_bytes + place * stride;
      const auto header = read_at<entry_header>(entry);
      ++seen.at(header.index());
      ASSERT_EQ(read_at<u32>(entry + sizeof header), header.index() * 7);
      ASSERT_EQ(header.bytes(), batch.needs[header.index()].bytes);
      ASSERT_EQ(header.warps(), batch.needs[header.index()].warps);
      ASSERT_LE(header.warps(), bounds.traits.most().warps());
      ASSERT_LE(slab_pages(sizes, header.bytes()), bounds.traits.most().pages());
      const u16 cost = batch.needs[header.index()].cost;
      ASSERT_LE(cost_of(cost), cost_of(ceiling) * 1.25F) << "a much cheaper unit came first";
      ceiling = smaller(ceiling, cost);
    }
  }
  EXPECT_THAT(seen, ::testing::Each(1));
}

TEST(binning, puts_each_unit_once_in_a_queue_that_it_fits_with_the_costliest_first) {
  for (const geometry& sizes : geometries) {
    for (const u32 count : {0U, 1U, 2U, 33U, 1000U, 20'000U}) check_binning(sizes, count);
  }
}

TEST(binning, lists_indices_in_order_at_the_width_of_the_unit) {
  const std::vector<need> needs(300, {16, 0, 1});
  constexpr std::size_t stride = entry_bytes(sizeof(u16));
  std::vector<std::byte> entries(needs.size() * stride);
  list_entries({needs, nullptr, sizeof(u16)}, entries.data());
  for (u32 index = 0; index < needs.size(); ++index) {
    EXPECT_EQ(read_at<entry_header>(&entries[index * stride]).index(), index);
    EXPECT_EQ(read_at<u16>(&entries[index * stride + sizeof(entry_header)]), index);
  }
}

TEST(limits, are_inclusive_and_their_errors_say_what_to_change) {
  const auto check = [](bool may_spill, std::size_t unit, demand asked) {
    return [=] { check_demand(large_gpu, 1000, 0, may_spill, unit, asked); };
  };
  EXPECT_NO_THROW(check(false, 3, {1000, 32})());
  EXPECT_NO_THROW(check(false, 3, {0, auto_warps})());
  EXPECT_THAT(check(false, 3, {1001}), ThrowsMessage<error>(HasSubstr("may_spill")));
  EXPECT_THAT(check(true, 3, {1001}), ThrowsMessage<error>(HasSubstr("spill_bytes")));
  EXPECT_THAT(check(false, 3, {0, 33}), ThrowsMessage<error>(HasSubstr("unit 3 needs 33")));
}

}  // namespace
}  // namespace warploom::detail
