// Indices that a task's unit type cannot hold are refused, and never wrap around.
#include "runtime/edge_tasks.cuh"

namespace warploom::test {
namespace {

using small_index_types = backend_test;
WARPLOOM_TEST_ON_BOTH(small_index_types);

TEST_P(small_index_types, are_numbered_up_to_their_limit_and_no_further) {
  edge_runtime rt{settings()};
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
