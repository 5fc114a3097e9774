#include <cooperative_groups.h>

#include "bench/spawning/search_step.cuh"
#include "common/cuda_resources.hpp"

namespace warploom::bench {
namespace {

__global__ void search_all_levels(search_arrays arrays) {
  const auto grid = cooperative_groups::this_grid();
  const auto rank = static_cast<std::uint32_t>(grid.thread_rank());
  const auto threads = static_cast<std::uint32_t>(grid.num_threads());
  for (frontier now{0, 0, 1}; now.begin != now.end; now = next_frontier(arrays, now)) {
    for (std::uint32_t place = now.begin + rank; place < now.end; place += threads) expand_vertex(arrays, now, place);
    grid.sync();
  }
}

}  // namespace

void search_cooperatively(const search_arrays& arrays, std::uint32_t blocks, std::uint32_t threads,
                          cudaStream_t stream) {
  search_arrays own = arrays;
  void* arguments[] = {&own};
  WARPLOOM_APP_CUDA(cudaLaunchCooperativeKernel(search_all_levels, blocks, threads, arguments, 0, stream));
}

}  // namespace warploom::bench
