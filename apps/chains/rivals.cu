#include "chains/rivals.hpp"

#include <cooperative_groups.h>

#include "chains/stages.cuh"

namespace warploom::chains {
namespace {

namespace cg = cooperative_groups;

constexpr std::uint32_t block_warps = 4;
constexpr std::uint32_t block_threads = block_warps * warp_lanes;
static_assert(replicates % block_warps == 0);

__device__ auto this_warp() { return cg::tiled_partition<warp_lanes>(cg::this_thread_block()); }
__device__ std::uint32_t warp_in_grid() { return blockIdx.x * block_warps + threadIdx.x / warp_lanes; }

// Three launches a chain. The host cannot know which chains end early without waiting, so the later kernels check.

__global__ void first_of_one(chain_arrays arrays, statistics* fits, std::uint32_t chain) {
  auto warp = this_warp();
  const statistics fit = first_stage(warp, arrays, chain);
  if (warp.thread_rank() == 0) fits[chain] = fit;
}

__global__ void middle_of_one(chain_arrays arrays, const statistics* fits, std::uint32_t chain) {
  auto warp = this_warp();
  const statistics fit = fits[chain];
  if (fit.related()) middle_stage(warp, fit, chain, warp_in_grid(), arrays.slopes_of(chain));
}

__global__ void last_of_one(chain_arrays arrays, const statistics* fits, std::uint32_t chain) {
  auto warp = this_warp();
  if (fits[chain].related()) last_stage(warp, arrays.slopes_of(chain), arrays.results[chain]);
}

// One block a chain, with all that passes between its stages in shared memory.

template <int Unroll>
__global__ void whole_chain(chain_arrays arrays) {
  __shared__ moments partial_sums[warp_lanes];
  __shared__ float slopes[replicates];
  auto warp = this_warp();
  const std::uint32_t chain = blockIdx.x;
  const std::uint32_t warps = warp.meta_group_size();

  moments sums = warp_sum(warp, read_tiles(arrays.tiles, chain, threadIdx.x, blockDim.x));
  if (warp.thread_rank() == 0) partial_sums[warp.meta_group_rank()] = sums;
  __syncthreads();
  sums = partial_sums[0];
  for (std::uint32_t i = 1; i < warps; ++i) sums += partial_sums[i];
  const statistics fit = fit_line(sums);
  if (threadIdx.x == 0) arrays.results[chain] = fit.early_result();
  if (!fit.related()) return;

  for (std::uint32_t i = warp.meta_group_rank(); i < replicates; i += warps)
    middle_stage<Unroll>(warp, fit, chain, i, slopes);
  __syncthreads();
  if (warp.meta_group_rank() == 0) last_stage(warp, slopes, arrays.results[chain]);
}

// Three launches in all. The first lists the chains that go on, and the others stride over that list.

__global__ void first_of_all(chain_arrays arrays, std::uint32_t chains, survivor_list survivors) {
  auto warp = this_warp();
  const std::uint32_t chain = warp_in_grid();
  if (chain >= chains) return;
  const statistics fit = first_stage(warp, arrays, chain);
  if (warp.thread_rank() != 0 || !fit.related()) return;
  const std::uint32_t place = atomicAdd(survivors.count, 1);
  survivors.chains[place] = chain;
  survivors.fits[place] = fit;
}

template <int Unroll>
__global__ void middle_of_all(chain_arrays arrays, survivor_list survivors) {
  auto warp = this_warp();
  const std::uint32_t units = *survivors.count * replicates;
  for (std::uint32_t unit = warp_in_grid(); unit < units; unit += gridDim.x * block_warps) {
    const std::uint32_t chain = survivors.chains[unit / replicates];
    const statistics fit = survivors.fits[unit / replicates];
    middle_stage<Unroll>(warp, fit, chain, unit % replicates, arrays.slopes_of(chain));
  }
}

__global__ void last_of_all(chain_arrays arrays, survivor_list survivors) {
  auto warp = this_warp();
  if (warp_in_grid() >= *survivors.count) return;
  const std::uint32_t chain = survivors.chains[warp_in_grid()];
  last_stage(warp, arrays.slopes_of(chain), arrays.results[chain]);
}

}  // namespace

void launch_per_chain(const rival_job& job, std::span<const app::cuda_stream> streams) {
  for (std::uint32_t chain = 0; chain < job.chains; ++chain) {
    const cudaStream_t stream = streams[chain % streams.size()].get();
    first_of_one<<<1, warp_lanes, 0, stream>>>(job.arrays, job.survivors.fits, chain);
    middle_of_one<<<replicates / block_warps, block_threads, 0, stream>>>(job.arrays, job.survivors.fits, chain);
    last_of_one<<<1, warp_lanes, 0, stream>>>(job.arrays, job.survivors.fits, chain);
  }
  WARPLOOM_APP_CUDA(cudaGetLastError());
}

void launch_fused(const rival_job& job, std::uint32_t warps, bool unrolled, cudaStream_t stream) {
  const auto kernel = unrolled ? whole_chain<full_unroll> : whole_chain<short_unroll>;
  kernel<<<job.chains, warps * warp_lanes, 0, stream>>>(job.arrays);
  WARPLOOM_APP_CUDA(cudaGetLastError());
}

void launch_batched(const rival_job& job, std::uint32_t middle_blocks, bool unrolled, cudaStream_t stream) {
  const std::uint32_t blocks = (job.chains + block_warps - 1) / block_warps;
  WARPLOOM_APP_CUDA(cudaMemsetAsync(job.survivors.count, 0, sizeof(std::uint32_t), stream));
  first_of_all<<<blocks, block_threads, 0, stream>>>(job.arrays, job.chains, job.survivors);
  const auto middle = unrolled ? middle_of_all<full_unroll> : middle_of_all<short_unroll>;
  middle<<<middle_blocks, block_threads, 0, stream>>>(job.arrays, job.survivors);
  last_of_all<<<blocks, block_threads, 0, stream>>>(job.arrays, job.survivors);
  WARPLOOM_APP_CUDA(cudaGetLastError());
}

}  // namespace warploom::chains
