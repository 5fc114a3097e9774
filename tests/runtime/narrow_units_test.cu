// Indices that a task's unit type cannot hold are refused, and never wrap around.
#include "support/tasks.cuh"

namespace warploom::test {
namespace {

using narrow_units = backend_test;
WARPLOOM_TEST_ON_BOTH(narrow_units);

/// With `children`, each unit spawns that many. Without, it counts itself.
struct count_bytes {
  using unit = unsigned char;
  static constexpr bool portable = true;
  u32* runs;
  int children = 0;

  __host__ __device__ demand needs(unit) const { return {}; }

  __host__ __device__ void operator()(group& g, unit index, auto& next) const {
    if (children != 0) return next.spawn_n(count_bytes{runs}, children);
    if (g.thread_rank() == 0) atomic_add(runs + index, 1);
  }
};

TEST_P(narrow_units, are_numbered_up_to_their_limit_and_no_further) {
  runtime<count_bytes> rt{settings()};
  const auto runs = rt.make_buffer<u32>(256);
  rt.submit_n(count_bytes{runs.data()}, 256);
  rt.submit_n(count_bytes{runs.data(), 256}, 1).wait();
  EXPECT_THAT([&] { rt.submit_n(count_bytes{runs.data()}, 257); }, throws_with("257 units", "limit of 256"));
  for (const int children : {257, -1}) {
    EXPECT_THAT(rt.submit_n(count_bytes{runs.data(), children}, 1).failures(),
                ::testing::ElementsAre(failure{0, failure::demand_too_large}));
  }
  EXPECT_TRUE(all_equal(runs, 2));
}

}  // namespace
}  // namespace warploom::test
