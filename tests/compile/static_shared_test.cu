// The one wrong task that the compiler cannot see, and the runtime's constructor must.
#include <gmock/gmock.h>

#include <warploom/warploom.cuh>

namespace warploom::test {

struct uses_static_shared {
  using unit = unsigned;
  int* values;

  __host__ __device__ demand needs(unit) const { return {}; }
  __device__ void operator()(group& g, unit) const {
    __shared__ int tile[32];
    tile[g.thread_rank()] = values[g.thread_rank()];
    g.sync();
    values[g.thread_rank()] = tile[31 - g.thread_rank()];
  }
};

TEST(static_shared_memory, is_refused_with_its_size_and_the_remedy) {
  if (!gpu_available()) GTEST_SKIP() << "no GPU";
  EXPECT_THAT(
      [] { runtime<uses_static_shared>{}; },
      ::testing::ThrowsMessage<error>(::testing::ContainsRegex("128 bytes of static __shared__.*group::shared")));
}

}  // namespace warploom::test
