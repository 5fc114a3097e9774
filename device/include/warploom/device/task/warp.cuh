// Warp collectives for portable tasks.
#pragma once

#include <cuda/functional>
#include <cuda/std/functional>

#include <warploom/device/base/primitives.cuh>

namespace warploom {

/// The calling thread's warp. All 32 lanes must make each call together. Values may be of any trivially copyable type.
class warp {
 public:
  WARPLOOM_FN unsigned thread_rank() const {
    // `lane_index` is volatile, which would keep the compiler from moving this out of a body's loops.
    return WARPLOOM_EITHER(threadIdx.x % detail::warp_size, detail::lane_index());
  }

  /// Waits for the warp, and orders its accesses to memory.
  WARPLOOM_FN void sync() const { detail::sync_warp(detail::cpu::meeting::sync); }

  /// The value of `lane`, modulo 32.
  template <class T>
  WARPLOOM_FN T shfl(T value, unsigned lane) const {
    static_assert(std::is_trivially_copyable_v<T>, "warploom: only trivially copyable values can pass between lanes");
    return detail::shuffle(value, lane);
  }

  /// The value of the lane `delta` below this one. The lowest `delta` lanes keep their own.
  template <class T>
  WARPLOOM_FN T shfl_up(T value, unsigned delta) const {
#ifdef __CUDA_ARCH__
    if constexpr (native<T>) return __shfl_up_sync(detail::all_lanes, value, delta);
#endif
    return shfl(value, thread_rank() >= delta ? thread_rank() - delta : thread_rank());
  }

  /// The value of the lane `delta` above this one. The highest `delta` lanes keep their own.
  template <class T>
  WARPLOOM_FN T shfl_down(T value, unsigned delta) const {
#ifdef __CUDA_ARCH__
    if constexpr (native<T>) return __shfl_down_sync(detail::all_lanes, value, delta);
#endif
    return shfl(value, thread_rank() + delta < detail::warp_size ? thread_rank() + delta : thread_rank());
  }

  template <class T>
  WARPLOOM_FN T shfl_xor(T value, unsigned mask) const {
#ifdef __CUDA_ARCH__
    if constexpr (native<T>) return __shfl_xor_sync(detail::all_lanes, value, static_cast<int>(mask));
#endif
    return shfl(value, thread_rank() ^ mask);
  }

  WARPLOOM_FN unsigned ballot(bool vote) const { return detail::ballot(vote); }
  WARPLOOM_FN bool any(bool vote) const { return ballot(vote) != 0; }
  WARPLOOM_FN bool all(bool vote) const { return ballot(vote) == detail::all_lanes; }

  /// Combines all 32 values and gives every lane the result. `op` is associative and commutative. With 32-bit integers
  /// and `cuda::std::plus`, `cuda::minimum`, `cuda::maximum` or a bitwise functor, this is one instruction.
  template <class T, class Op>
  WARPLOOM_FN T reduce(T value, Op op) const {
#ifdef __CUDA_ARCH__
    constexpr unsigned lanes = detail::all_lanes;
    if constexpr (is<cuda::std::plus, T, Op>) {
      return __reduce_add_sync(lanes, value);
#if CCCL_VERSION >= 2008000  // the first with these two, in CUDA 12.9
    } else if constexpr (is<cuda::minimum, T, Op>) {
      return __reduce_min_sync(lanes, value);
    } else if constexpr (is<cuda::maximum, T, Op>) {
      return __reduce_max_sync(lanes, value);
#endif
    } else if constexpr (is<cuda::std::bit_and, T, Op>) {
      return static_cast<T>(__reduce_and_sync(lanes, static_cast<unsigned>(value)));
    } else if constexpr (is<cuda::std::bit_or, T, Op>) {
      return static_cast<T>(__reduce_or_sync(lanes, static_cast<unsigned>(value)));
    } else if constexpr (is<cuda::std::bit_xor, T, Op>) {
      return static_cast<T>(__reduce_xor_sync(lanes, static_cast<unsigned>(value)));
    } else
#endif
    {
      for (unsigned mask = 1; mask < detail::warp_size; mask *= 2) value = op(value, shfl_xor(value, mask));
      return value;
    }
  }

  /// Combines the values of the lanes below this one, in order. `op` is associative. Lane 0 gets `T{}`.
  template <class T, class Op>
  WARPLOOM_FN T exclusive_scan(T value, Op op) const {
    for (unsigned delta = 1; delta < detail::warp_size; delta *= 2) {
      const T below = shfl_up(value, delta);
      if (thread_rank() >= delta) value = op(below, value);
    }
    value = shfl_up(value, 1);
    return thread_rank() == 0 ? T{} : value;
  }

 private:
  template <class T>
  static constexpr bool native = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

  template <template <class> class Functor, class T, class Op>
  static constexpr bool is = (std::is_same_v<T, int> || std::is_same_v<T, unsigned>) &&
                             (std::is_same_v<Op, Functor<void>> || std::is_same_v<Op, Functor<T>>);
};

}  // namespace warploom
