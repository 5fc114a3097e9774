// The rival: a block for each row, as large as the longest needs.
#include <stdexcept>

#include "ragged.hpp"
#include "softmax.cuh"

namespace ragged {
namespace {

struct whole_block {
  __device__ static unsigned thread_rank() { return threadIdx.x; }
  __device__ static unsigned num_threads() { return blockDim.x; }
  __device__ static void sync() { __syncthreads(); }
};

__global__ void softmax_by_block(rows input) {
  extern __shared__ float memory[];
  const std::int64_t first = input.offsets[blockIdx.x];
  const std::int64_t length = input.offsets[blockIdx.x + 1] - first;
  softmax_row(whole_block{}, input.values + first, input.results + first, length, memory + partials, memory);
}

}  // namespace

void plain_softmax(const rows& input, std::size_t longest, unsigned threads, cudaStream_t stream) {
  softmax_by_block<<<input.count, threads, (partials + longest) * sizeof(float), stream>>>(input);
  if (const cudaError_t status = cudaGetLastError()) throw std::runtime_error{cudaGetErrorString(status)};
}

}  // namespace ragged
