// The collectives suite's work: each unit makes one collective again and again, each time on the last one's results.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include <warploom/warploom.hpp>

namespace warploom::bench {

enum class collective { reduce, inclusive_scan, exclusive_scan };

inline constexpr std::uint32_t collective_rounds = 128;

struct collective_work {
  collective kind;
  bool is_float;  ///< or else `int`
  std::uint32_t warps;
  std::uint32_t units;
  std::uint32_t* sums;  ///< the last thread of each unit adds its last result to the unit's
};

/// A thread's next value. All are small integers, so a sum of floats is exact in any order.
template <class T>
__host__ __device__ T next_operand(T result, T rank) {
  return result > rank ? T{0} : T{1} + static_cast<T>(rank < T{3});
}

inline constexpr int cub_algorithms = 3;

/// A block a unit, with one of CUB's algorithms.
void launch_with_cub(const collective_work& work, int algorithm, cudaStream_t stream);

runtime_handle make_collective_runtime();
batch submit_collectives(runtime_handle& handle, const collective_work& work);

}  // namespace warploom::bench
