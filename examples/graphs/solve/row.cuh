// One row's part in the solve, for Warploom's task and the kernels alike.
#pragma once

#include "solve/system.hpp"

namespace solve {

/// By one warp, which calls `await(column)` before it reads each earlier result.
template <class Warp, class Await>
__host__ __device__ __forceinline__ void solve_row(const Warp& warp, const system_arrays& arrays, matrix_row row,
                                                   Await await) {
  constexpr int lanes = 32;
  const double right_side = arrays.right_side[row.index];
  const double inverse = 1 / arrays.values[row.diagonal];
  double sum = 0;
  for (int at = row.first + static_cast<int>(warp.thread_rank()); at < row.diagonal; at += lanes) {
    const std::int32_t column = arrays.columns[at];
    const double value = arrays.values[at];
    await(column);
    sum += value * arrays.solution[column];
  }
  for (int distance = lanes / 2; distance != 0; distance /= 2) sum += warp.shfl_xor(sum, distance);
  if (warp.thread_rank() == 0) arrays.solution[row.index] = (right_side - sum) * inverse;
}

struct no_wait {
  __host__ __device__ void operator()(std::int32_t /*column*/) const {}
};

}  // namespace solve
