#include "common/cuda_resources.hpp"
#include "triangles/body.cuh"

namespace ports::triangles {

__global__ void kernel(arguments on, const row* rows) {
  extern __shared__ unsigned table[];
  count_triangles(on, rows[blockIdx.x], table);
}

void launch(arguments on, const launch_request& request) {
  static const cudaError_t allowed =
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_bytes());
  WARPLOOM_APP_CUDA(allowed);
  const std::size_t bytes = words_for(request.longest) * sizeof(unsigned);
  kernel<<<request.rows.size(), request.threads, bytes, request.stream>>>(on, request.rows.data());
}

}  // namespace ports::triangles
