#pragma once

#include <cuda/std/bit>

#include <warploom/warploom.cuh>

#include "contest.hpp"

namespace ports {

/// A warp for `each` of the work, as a power of two up to `most`. Batches of such widths take the direct path.
__host__ __device__ inline unsigned warps_for(unsigned work, unsigned each, unsigned most) {
  return min(cuda::std::bit_ceil((work + each - 1) / each), most);
}

/// Bins the rows once, as the launches do. The result owns the runtime.
template <class Task>
replay plan_replay(const Task& task, std::span<const row> rows) {
  const auto rt = std::make_shared<warploom::runtime<Task>>();
  return [rt, task, plan = rt->make_plan(task, rows)] { rt->submit(task, plan, {.wait_for_stream = false}).wait(); };
}

}  // namespace ports
