// Block code in functions that are not inlined.
#define WARPLOOM_BLOCK_CODE_IN_CALLS
#include <warploom/block.cuh>

#include "porting/block_bodies.cuh"

namespace warploom::test {
namespace {

__device__ __noinline__ bool check_by_call(u32 seed, u32* words) { return index_sync_and_vote(seed, words); }

struct call_block_code {
  using unit = u32;
  widths warps;
  findings* found;

  __host__ __device__ demand needs(unit id) const {
    return {.shared_bytes = warps.of(id) * 128, .warps = warps.of(id)};
  }
  __device__ void operator()(group& g, unit id) const {
    found->note(g, check_by_call(id, g.shared<u32>(g.size()).data()));
  }
};

__global__ void call_from_kernel(u32* right) {
  __shared__ u32 words[64];
  right[blockIdx.x * blockDim.x + threadIdx.x] = check_by_call(blockIdx.x, words);
}

using block_code_in_calls = backend_test;
WARPLOOM_TEST_ON(block_code_in_calls, backend::cuda);

TEST_P(block_code_in_calls, serves_both_units_and_kernels) {
  runtime<call_block_code> rt;
  for (const widths warps : {widths{1}, widths{4}, widths{1, 9}})
    expect_nothing_wrong(rt, call_block_code{warps}, 100'000);
  const auto right = rt.make_buffer<u32>(1000 * 64);
  call_from_kernel<<<1000, 64, 10'000>>>(right.data());
  EXPECT_THAT(right.to_host(), ::testing::Each(1));
}

}  // namespace
}  // namespace warploom::test
