#include "common/cuda_resources.hpp"
#include "top_k/body.cuh"

namespace ports::top_k {
namespace {

template <unsigned Threads>
__global__ void __launch_bounds__(Threads) kernel(arguments on, const row* rows) {
  extern __shared__ uint4 memory[];
  select_best<Threads>(on, rows[blockIdx.x], memory);
}

template <unsigned Threads>
void launch_with(arguments on, const launch_request& request) {
  if constexpr (Threads < 1024) {
    if (request.threads != Threads) return launch_with<2 * Threads>(on, request);
  }
  static const cudaError_t allowed =
      cudaFuncSetAttribute(kernel<Threads>, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_bytes());
  WARPLOOM_APP_CUDA(allowed);
  kernel<Threads>
      <<<request.rows.size(), Threads, bytes_for_row(request.longest), request.stream>>>(on, request.rows.data());
}

}  // namespace

void launch(arguments on, const launch_request& request) { launch_with<32>(on, request); }

}  // namespace ports::top_k
