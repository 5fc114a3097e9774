#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "align/kernel/pair_unit.hpp"

namespace warploom::align {

/// Units that lie together and share one launch, a block for each.
struct bin {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::uint32_t warps = 0;
  std::uint32_t shared_bytes = 0;
  float longest = 0;
};

/// Lets the ordinary kernel use all of an SM's shared memory, and returns how much that is.
std::size_t configure_rival_kernel();

void launch_bin(const alignment_arguments& arguments, const pair_unit* device_units, const bin& units,
                cudaStream_t stream);

}  // namespace warploom::align
