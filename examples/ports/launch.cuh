// The rival's launch. It must not include Warploom: the kernels are timed as they were before the port.
#pragma once

#include "common/cuda_resources.hpp"
#include "contest.hpp"

namespace ports {

/// A block of `Kernel` for each row, with `bytes` of shared memory, which may be as much as a block can have.
template <auto Kernel, class Arguments>
void launch_blocks(Arguments on, const launch_request& request, std::size_t bytes) {
  static const cudaError_t allowed =
      cudaFuncSetAttribute(Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_bytes());
  WARPLOOM_APP_CUDA(allowed);
  Kernel<<<request.rows.size(), request.threads, bytes, request.stream>>>(on, request.rows.data());
}

}  // namespace ports
