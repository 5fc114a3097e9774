// Compiler annotations, short integer names and bit helpers for code that both sides compile.
#pragma once

#if __cplusplus < 202002L
#error "warploom: needs C++20"
#endif
#if defined(__CUDACC_VER_MAJOR__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1206
#error "warploom: needs CUDA 12.6 or later"
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
#error "warploom: needs sm_80 or later; set CMAKE_CUDA_ARCHITECTURES, or pass -arch to nvcc"
#endif

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

// With -G, inlining the whole worker would take minutes to compile, and 48 KB of stack a thread.
#if defined(__CUDA_ARCH__) && !defined(__CUDACC_DEBUG__)
#define WARPLOOM_FN __host__ __device__ __forceinline__
#elif defined(__CUDACC__)
#define WARPLOOM_FN __host__ __device__ inline
#else
#define WARPLOOM_FN inline
#endif

#ifdef __CUDA_ARCH__
#define WARPLOOM_EITHER(on_gpu, on_cpu) on_gpu
#define WARPLOOM_KEEP_ROLLED _Pragma("unroll 1")  // the worker competes with the task for the instruction cache
#else
#define WARPLOOM_EITHER(on_gpu, on_cpu) on_cpu
#define WARPLOOM_KEEP_ROLLED
#endif

/// For what all the shared libraries of a program must agree on, whatever visibility they are built with.
#define WARPLOOM_EXPORTED __attribute__((visibility("default")))

namespace warploom::detail {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;

inline constexpr u32 warp_size = 32;
inline constexpr u32 all_lanes = ~0U;

/// The most warps in a block. It equals the warp size, so that one lane can stand for each warp.
inline constexpr u32 most_warps = 32;

/// A warpgroup is four warps that start at a multiple of four. `wgmma` needs a whole one.
inline constexpr u32 warpgroup_warps = 4;

template <class T>
WARPLOOM_FN constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
WARPLOOM_FN constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
WARPLOOM_FN constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

WARPLOOM_FN constexpr std::size_t align_up(std::size_t value, std::size_t alignment) {
  return divide_up(value, alignment) * alignment;
}

/// Whether a copy of its bytes will do for a copy, as it must for a kernel's parameter. `__half2` has a copy
/// constructor of its own, and so is not trivially copyable. What owns something has a destructor.
template <class T>
inline constexpr bool copies_as_bytes =
    std::is_trivially_copyable_v<T> || (std::is_trivially_destructible_v<T> && !std::is_polymorphic_v<T>);

template <class To, class From>
WARPLOOM_FN To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

/// Whether counter value `a` precedes `b`. Right across a wrap-around while they are less than 2^31 apart.
WARPLOOM_FN constexpr bool precedes(u32 a, u32 b) { return static_cast<i32>(a - b) < 0; }

WARPLOOM_FN constexpr u32 bit(u32 index) { return 1U << index; }
WARPLOOM_FN constexpr bool has_bit(u32 mask, u32 index) { return (mask >> index & 1U) != 0; }
WARPLOOM_FN constexpr u32 low_bits(u32 count) { return count < 32 ? bit(count) - 1 : all_lanes; }

WARPLOOM_FN constexpr bool is_power_of_two(u32 value) { return (value & (value - 1)) == 0; }

WARPLOOM_FN constexpr u32 rotate_down(u32 mask, u32 by) { return mask >> by | mask << (-by & 31); }

WARPLOOM_FN u32 count_bits(u32 mask) {
#ifdef __CUDA_ARCH__
  return __popc(mask);
#else
  return __builtin_popcount(mask);
#endif
}

/// The index of the lowest set bit. `mask` is not zero.
WARPLOOM_FN u32 lowest_bit(u32 mask) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(mask)) - 1;
#else
  return __builtin_ctz(mask);
#endif
}

/// The index of the highest set bit. `mask` is not zero.
WARPLOOM_FN u32 highest_bit(u32 mask) {
#ifdef __CUDA_ARCH__
  return 31 - __clz(static_cast<int>(mask));
#else
  return 31 - __builtin_clz(mask);
#endif
}

/// The index of the set bit that has `skipped` others below it.
WARPLOOM_FN u32 nth_bit(u32 mask, u32 skipped) {
  u32 index = 0;
  for (u32 step = 16; step != 0; step /= 2) {
    if (count_bits(mask & (bit(index + step) - 1)) <= skipped) index += step;
  }
  return index;
}

}  // namespace warploom::detail
