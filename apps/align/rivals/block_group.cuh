// An ordinary thread block in the shape of a warploom::group, so that the rivals run the very same body.
#pragma once

#include <cuda/std/span>

#include <cstddef>
#include <cstdint>

#include "align/kernel/cells.cuh"

namespace warploom::align {

class block_warp {
 public:
  [[nodiscard]] __device__ unsigned thread_rank() const { return threadIdx.x % lanes; }

  [[nodiscard]] __device__ std::int32_t shfl_up(std::int32_t value, unsigned distance) const {
    return __shfl_up_sync(all_lanes, value, distance);
  }
  [[nodiscard]] __device__ large_cells::carry shfl_up(large_cells::carry value, unsigned distance) const {
    return {__shfl_up_sync(all_lanes, value.cell, distance), __shfl_up_sync(all_lanes, value.gap, distance)};
  }

  template <class T, class Operation>
  [[nodiscard]] __device__ T reduce(T value, Operation combine) const {
    for (unsigned mask = lanes / 2; mask > 0; mask /= 2)
      value = combine(value, __shfl_xor_sync(all_lanes, value, mask));
    return value;
  }

 private:
  static constexpr unsigned all_lanes = 0xFFFFFFFF;
};

class block_group {
 public:
  [[nodiscard]] __device__ unsigned thread_rank() const { return threadIdx.x; }
  [[nodiscard]] __device__ unsigned warp_rank() const { return threadIdx.x / lanes; }
  [[nodiscard]] __device__ block_warp warp() const { return {}; }

  /// Warps arrive from different places in the code, which __syncthreads does not allow.
  __device__ void sync() const { __barrier_sync(0); }

  template <class T>
  __device__ cuda::std::span<T> shared(std::uint32_t count) {
    extern __shared__ __align__(16) std::byte memory[];
    const std::uint32_t start = divide_up(used_, alignof(T)) * alignof(T);
    used_ = start + count * sizeof(T);
    return {reinterpret_cast<T*>(memory + start), count};
  }

 private:
  std::uint32_t used_ = 0;
};

}  // namespace warploom::align
