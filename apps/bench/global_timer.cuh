#pragma once

#include <cstdint>

namespace warploom::bench {

/// The GPU's clock in nanoseconds, the same on every SM. The compiler moves no memory access across a reading.
__device__ inline std::uint64_t global_timer() {
  std::uint64_t ns = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns)::"memory");
  return ns;
}

}  // namespace warploom::bench
