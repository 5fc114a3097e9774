#include "align/rivals/rival_kernel.hpp"

#include "align/kernel/smith_waterman.cuh"
#include "align/rivals/block_group.cuh"
#include "common/cuda_resources.hpp"

namespace warploom::align {
namespace {

__global__ void __launch_bounds__(widest_group* lanes, 1)
    align_one_pair_a_block(alignment_arguments arguments, const pair_unit* __restrict__ units) {
  block_group g;
  const pair_unit pair = units[blockIdx.x];
  align_pair(g, arguments, pair);
}

}  // namespace

std::size_t configure_rival_kernel() {
  const int bytes = app::device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  WARPLOOM_APP_CUDA(cudaFuncSetAttribute(align_one_pair_a_block, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  // With one carve-out for all launches, blocks of different bins can share an SM.
  WARPLOOM_APP_CUDA(cudaFuncSetAttribute(align_one_pair_a_block, cudaFuncAttributePreferredSharedMemoryCarveout,
                                         cudaSharedmemCarveoutMaxShared));
  return bytes;
}

void launch_bin(const alignment_arguments& arguments, const pair_unit* device_units, const bin& units,
                cudaStream_t stream) {
  align_one_pair_a_block<<<units.count, units.warps * lanes, units.shared_bytes, stream>>>(arguments,
                                                                                           device_units + units.first);
  WARPLOOM_APP_CUDA(cudaGetLastError());
}

}  // namespace warploom::align
