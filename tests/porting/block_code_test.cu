// Block code as a unit, and the same code as an ordinary kernel of the same file.
#include <warploom/block.cuh>

#include <thrust/device_vector.h>
#include <thrust/reduce.h>

#include "porting/block_bodies.cuh"

namespace warploom::test {
namespace {

enum class block_body { plain, returns_early, cub, reads_block_index, calls };

__device__ __noinline__ u32 rank_by_call() { return threadIdx.x; }

struct run_as_block {
  using unit = u32;
  block_body body;
  widths warps;
  findings* found;

  __host__ __device__ demand needs(unit id) const {
    const u32 width = body == block_body::cub ? warps.of(id) | 1 : warps.of(id);
    return {.shared_bytes = body == block_body::cub ? sizeof(cub_chain<96>) : width * 32 * sizeof(u32), .warps = width};
  }

  __device__ void operator()(group& g, unit id) const {
    bool right = threadIdx.x == g.thread_rank() && blockDim.x == g.size();
    if (body == block_body::cub) {
      right &= g.size() == 32 ? g.shared<cub_chain<32>>(1)[0].run(id) : g.shared<cub_chain<96>>(1)[0].run(id);
    } else if (body == block_body::plain) {
      right &= index_sync_and_vote(id, g.shared<u32>(g.size()).data());
      right &= g.reduce(1U, cuda::std::plus<>{}) == blockDim.x;
    } else if (body == block_body::returns_early) {
      right &= return_early(id, g.shared<u32>(g.size()).data());
    } else {
      right &= (body == block_body::calls ? rank_by_call() : blockIdx.x) == id;
    }
    found->note(g, right);
  }
};

__global__ void run_as_kernel(u32* right) {
  extern __shared__ cub_chain<96> chain[];
  bool is_right = chain->run(blockIdx.x) && rank_by_call() == threadIdx.x;
  __syncthreads();
  is_right &= index_sync_and_vote(blockIdx.x, chain->words);
  right[blockIdx.x * blockDim.x + threadIdx.x] = is_right;
}

using block_code = backend_test;
WARPLOOM_TEST_ON(block_code, backend::cuda);

TEST_P(block_code, has_the_units_indices_barrier_and_votes) {
  for (const bool checked : {false, true}) {
    runtime<run_as_block> rt{{.checked = checked}};
    for (const widths warps : {widths{1}, widths{2}, widths{32}, widths{1, 9}}) {
      expect_nothing_wrong(rt, run_as_block{block_body::plain, warps}, warps.least == 32 ? 5000 : 100'000);
    }
  }
}

TEST_P(block_code, may_return_while_other_threads_go_on_syncing) {
  runtime<run_as_block> rt;
  for (const widths warps : {widths{1}, widths{4}, widths{1, 9}}) {
    expect_nothing_wrong(rt, run_as_block{block_body::returns_early, warps}, 100'000);
  }
}

TEST_P(block_code, runs_cubs_block_collectives) {
  runtime<run_as_block> rt;
  for (const widths warps : {widths{1}, widths{3}, widths{1, 3}}) {
    expect_nothing_wrong(rt, run_as_block{block_body::cub, warps}, 100'000);
  }
}

TEST_P(block_code, that_cannot_be_a_units_is_named) {
  const auto run = [](block_body body) {
    runtime<run_as_block> rt;
    const auto found = rt.make_buffer<findings>(1);
    exit_with_error_of([&] { rt.submit_n(run_as_block{body, {2}, found.data()}, 100'000).wait(); });
  };
  EXPECT_EXIT(run(block_body::reads_block_index), ::testing::ExitedWithCode(1), "read blockIdx");
  EXPECT_EXIT(run(block_body::calls), ::testing::ExitedWithCode(1), "not inlined.*__forceinline__");
}

TEST_P(block_code, leaves_the_kernels_of_its_file_their_meaning_and_their_occupancy) {
  runtime<run_as_block> rt;
  expect_nothing_wrong(rt, run_as_block{block_body::plain, {2}}, 100'000);  // which leaves its mark on every SM
  rt.park();

  thrust::device_vector<u32> right(1000 * 96);
  cudaLaunchConfig_t config{};
  config.gridDim = 1000;
  config.blockDim = 96;
  config.dynamicSmemBytes = 10'000;
  ASSERT_CUDA(cudaLaunchKernelEx(&config, run_as_kernel, right.data().get()));
  EXPECT_EQ(thrust::reduce(right.begin(), right.end()), right.size());

  int blocks = 0;
  ASSERT_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, run_as_kernel, 96, 0));
  EXPECT_GT(blocks, 4) << "it is charged for the units' named barriers";
}

}  // namespace
}  // namespace warploom::test
