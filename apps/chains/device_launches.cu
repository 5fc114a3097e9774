// The only file of this app that is compiled as relocatable device code.
#include <cooperative_groups.h>

#include "chains/rivals.hpp"
#include "chains/stages.cuh"

namespace warploom::chains {
namespace {

namespace cg = cooperative_groups;

constexpr std::uint32_t middle_warps = 12;
static_assert(replicates % middle_warps == 0);

__device__ auto this_warp() { return cg::tiled_partition<warp_lanes>(cg::this_thread_block()); }

__device__ void check_launch(cudaError_t* failure) {
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) *failure = status;
}

__global__ void last_child(chain_arrays arrays, std::uint32_t chain) {
  auto warp = this_warp();
  last_stage(warp, arrays.slopes_of(chain), arrays.results[chain]);
}

// NOLINTBEGIN(modernize-use-nullptr): clang finds a 0 in its own expansion of a launch from the device
template <bool TailLaunch>
__global__ void middle_child(chain_arrays arrays, statistics fit, std::uint32_t chain, cudaError_t* failure) {
  auto warp = this_warp();
  middle_stage(warp, fit, chain, blockIdx.x * middle_warps + warp.meta_group_rank(), arrays.slopes_of(chain));
  if (TailLaunch && blockIdx.x == 0 && threadIdx.x == 0) {
    last_child<<<1, warp_lanes, 0, cudaStreamTailLaunch>>>(arrays, chain);
    check_launch(failure);
  }
}

/// A block for each chain, because a block's default stream is its own.
__global__ void first_parent(chain_arrays arrays, bool tail_launch, cudaError_t* failure) {
  auto warp = this_warp();
  const std::uint32_t chain = blockIdx.x;
  const statistics fit = first_stage(warp, arrays, chain);
  if (threadIdx.x != 0 || !fit.related()) return;
  constexpr std::uint32_t blocks = replicates / middle_warps;
  constexpr std::uint32_t threads = middle_warps * warp_lanes;
  if (tail_launch) {
    middle_child<true><<<blocks, threads, 0, cudaStreamFireAndForget>>>(arrays, fit, chain, failure);
  } else {
    middle_child<false><<<blocks, threads>>>(arrays, fit, chain, failure);
    last_child<<<1, warp_lanes>>>(arrays, chain);
  }
  check_launch(failure);
}
// NOLINTEND(modernize-use-nullptr)

}  // namespace

void launch_from_device(const rival_job& job, bool tail_launch, cudaError_t* failure, cudaStream_t stream) {
  first_parent<<<job.chains, warp_lanes, 0, stream>>>(job.arrays, tail_launch, failure);
  WARPLOOM_APP_CUDA(cudaGetLastError());
}

}  // namespace warploom::chains
