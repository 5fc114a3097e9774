#include "attention/body.cuh"
#include "common/cuda_resources.hpp"

namespace ports::attention {

__global__ void __launch_bounds__(512) kernel(arguments on, const row* rows) {
  extern __shared__ uint4 memory[];
  attend_to_sequence(on, rows[blockIdx.x], memory);
}

void launch(arguments on, const launch_request& request) {
  static const cudaError_t allowed =
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_bytes());
  WARPLOOM_APP_CUDA(allowed);
  const std::size_t bytes = chunks_for(request.longest) * sizeof(uint4);
  kernel<<<request.rows.size(), request.threads, bytes, request.stream>>>(on, request.rows.data());
}

}  // namespace ports::attention
