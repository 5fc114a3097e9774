// The group's sort, against std::stable_sort.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "device/group_tasks.cuh"

namespace warploom::test {
namespace {

class a_group_sorts : public backend_test {
 protected:
  /// Lengths on each side of every tile's, and keys that repeat and include the type's extremes.
  template <class Key, class Value>
  void check() {
    using limits = std::numeric_limits<Key>;
    const Key most = limits::has_infinity ? limits::infinity() : limits::max();
    std::mt19937_64 random{1};
    std::vector<segment> segments;
    std::vector<Key> keys;
    for (const u32 count : {0, 1, 2, 31, 33, 64, 65, 128, 129, 256, 257, 511, 512, 513, 1025, 2100}) {
      for (u32 repeat = 0; repeat < scaled(20, 1); ++repeat) {
        segments.push_back({static_cast<u32>(keys.size()), count, 1 + static_cast<u32>(random() % 5)});
        std::generate_n(std::back_inserter(keys), count, [&] {
          const Key choices[] = {most, limits::lowest(), static_cast<Key>(random() % 4),
                                 static_cast<Key>(static_cast<std::int64_t>(random()))};
          return choices[std::min<u64>(random() % 8, 3)];
        });
      }
    }
    std::vector<u32> order(keys.size());
    std::iota(order.begin(), order.end(), 0);

    runtime<sort_in_place<float, void>, sort_in_place<short, u32>, sort_in_place<u64, u32>> rt{settings()};
    const auto sorted_keys = rt.make_buffer(keys);
    const auto sorted_values = rt.make_buffer(order);
    rt.submit(sort_in_place<Key, Value>{sorted_keys.data(), sorted_values.data()}, segments).wait();

    for (const segment& each : segments) {
      std::ranges::stable_sort(std::span{order}.subspan(each.first, each.count), {}, [&](u32 at) { return keys[at]; });
    }
    std::vector<Key> expected(keys.size());
    std::ranges::transform(order, expected.begin(), [&](u32 at) { return keys[at]; });
    EXPECT_EQ(sorted_keys.to_host(), expected);
    EXPECT_TRUE(std::is_void_v<Value> || sorted_values.to_host() == order);
  }
};
WARPLOOM_TEST_ON_BOTH(a_group_sorts);

TEST_P(a_group_sorts, floats) { check<float, void>(); }
TEST_P(a_group_sorts, pairs_with_narrow_signed_keys_and_keeps_their_order) { check<short, u32>(); }
TEST_P(a_group_sorts, pairs_with_wide_keys_and_keeps_their_order) { check<u64, u32>(); }

}  // namespace
}  // namespace warploom::test
