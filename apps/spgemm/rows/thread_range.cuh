#pragma once

#include <warploom/warploom.cuh>

#include <cstdint>

#include "common/device_math.cuh"

namespace warploom::spgemm {

/// The consecutive items that one thread takes when a group scans `count` of them, from `start` on.
struct thread_range {
  std::uint32_t first;
  std::uint32_t end;

  __host__ __device__ thread_range(const group& g, std::uint32_t count, std::uint32_t start = 0) {
    // An odd length keeps the lanes of a warp in different banks.
    const std::uint32_t length = ((count + g.num_threads() - 1) / g.num_threads()) | 1;
    first = start + app::smaller(g.thread_rank() * length, count);
    end = app::smaller(first + length, start + count);
  }
};

}  // namespace warploom::spgemm
