// Small tools for task bodies that compile for both the GPU and the CPU.
#pragma once

// These go before a loop. Unrolling one that seldom repeats would only crowd the instruction cache.
#ifdef __CUDA_ARCH__
#define WARPLOOM_APP_UNROLL _Pragma("unroll")
#define WARPLOOM_APP_NO_UNROLL _Pragma("unroll 1")
#else
#define WARPLOOM_APP_UNROLL
#define WARPLOOM_APP_NO_UNROLL
#endif

namespace warploom::app {

inline constexpr unsigned warp_lanes = 32;

template <class T>
__host__ __device__ constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
__host__ __device__ constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

}  // namespace warploom::app
