// Lets code that was written for a block run as a unit. Include it before that code, and before CUB, Thrust and
// cooperative groups.
//
// From here to the end of the file, `threadIdx`, `blockDim` and `__syncthreads` mean the unit's when a task runs them,
// and the block's when an ordinary kernel does. docs/porting.md has the rules.
#pragma once

#if defined(CUB_VERSION) || defined(_COOPERATIVE_GROUPS_H_)
#error "warploom: include <warploom/block.cuh> before CUB, Thrust and cooperative groups"
#endif

#include <warploom/warploom.cuh>

namespace warploom::detail {

template <class Task>
inline constexpr bool runs_block_code<Task, void> = true;

}  // namespace warploom::detail

#ifdef __CUDA_ARCH__

// These are outside any namespace, so that `::threadIdx` and `config.blockDim` still parse.

__device__ __forceinline__ static uint3 warploom_thread_idx() {
  using namespace warploom::detail;
  return in_unit() ? uint3{own_block_place().thread_rank(), 0, 0} : threadIdx;
}

__device__ __forceinline__ static dim3 warploom_block_dim() {
  using namespace warploom::detail;
  return in_unit() ? dim3{own_block_place().threads()} : dim3{blockDim};
}

__device__ __forceinline__ static uint3 warploom_block_idx() {
  using namespace warploom::detail;
  if (in_unit()) stop_block_code(fault_kind::block_index);
  return blockIdx;
}

__device__ __forceinline__ static void warploom_sync() {
  using namespace warploom::detail;
  in_unit() ? own_block_place().sync() : __syncthreads();
}

__device__ __forceinline__ static void warploom_sync(unsigned barrier) {
  using namespace warploom::detail;
  in_unit() ? own_block_place().sync() : __barrier_sync(barrier);
}

__device__ __forceinline__ static int warploom_sync_count(int vote) {
  using namespace warploom::detail;
  return in_unit() ? own_block_place().count(vote != 0) : __syncthreads_count(vote);
}

__device__ __forceinline__ static int warploom_sync_or(int vote) {
  using namespace warploom::detail;
  return in_unit() ? own_block_place().count(vote != 0) != 0 : __syncthreads_or(vote);
}

__device__ __forceinline__ static int warploom_sync_and(int vote) {
  using namespace warploom::detail;
  return in_unit() ? own_block_place().count(vote == 0) == 0 : __syncthreads_and(vote);
}

namespace warploom::detail {

/// One of the CUDA runtime's structs that have a `blockDim`, with that member under the macro's name.
template <class Original>
struct with_block_dim : Original {
  __host__ __device__ dim3& warploom_block_dim() { return this->blockDim; }
  __host__ __device__ const dim3& warploom_block_dim() const { return this->blockDim; }
};

}  // namespace warploom::detail

// NOLINTBEGIN(bugprone-reserved-identifier)
#define cudaLaunchConfig_t ::warploom::detail::with_block_dim<cudaLaunchConfig_t>
#define cudaKernelNodeParams ::warploom::detail::with_block_dim<cudaKernelNodeParams>
#define threadIdx warploom_thread_idx()
#define blockDim warploom_block_dim()
#define blockIdx warploom_block_idx()
#define __syncthreads() warploom_sync()
#define __syncthreads_count(vote) warploom_sync_count(vote)
#define __syncthreads_or(vote) warploom_sync_or(vote)
#define __syncthreads_and(vote) warploom_sync_and(vote)
#define __barrier_sync(id) warploom_sync(id)  // what a cooperative group calls
// NOLINTEND(bugprone-reserved-identifier)

#endif
