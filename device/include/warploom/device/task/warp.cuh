// Warp collectives for portable tasks.
#pragma once

#include <cuda/functional>
#include <cuda/std/functional>

#include <warploom/device/base/primitives.cuh>

namespace warploom {
namespace detail {

class collectives;

template <template <class> class Functor, class T, class Op>
inline constexpr bool is_functor = std::is_same_v<Op, Functor<void>> || std::is_same_v<Op, Functor<T>>;

template <template <class> class Functor, class T, class Op>
inline constexpr bool is_native = (std::is_same_v<T, int> || std::is_same_v<T, unsigned>) && is_functor<Functor, T, Op>;

/// Whether a warp reduces with one instruction.
template <class T, class Op>
inline constexpr bool reduces_natively =
#if CCCL_VERSION >= 2008000  // the first with these two, in CUDA 12.9
    is_native<cuda::minimum, T, Op> || is_native<cuda::maximum, T, Op> ||
#endif
    is_native<cuda::std::plus, T, Op> || is_native<cuda::std::bit_and, T, Op> || is_native<cuda::std::bit_or, T, Op> ||
    is_native<cuda::std::bit_xor, T, Op>;

/// Then an exclusive scan is an inclusive one less the thread's own value, which saves a shuffle.
template <class T, class Op>
inline constexpr bool sums_integers = std::is_integral_v<T> && sizeof(T) >= 4 && is_functor<cuda::std::plus, T, Op>;

template <class T>
WARPLOOM_FN T wrapping_difference(T from, T less) {
  return static_cast<T>(static_cast<std::make_unsigned_t<T>>(from) - static_cast<std::make_unsigned_t<T>>(less));
}

}  // namespace detail

/// The calling thread's warp. All 32 lanes must make each call together. A value may be of any type that a kernel can
/// take.
class warp {
 public:
  warp() = default;
  /// Made by `group::warp`.
  WARPLOOM_FN warp(unsigned rank, unsigned count, unsigned lane) : rank_{rank}, count_{count}, lane_{lane} {}

  WARPLOOM_FN unsigned thread_rank() const { return lane_; }
  WARPLOOM_FN static constexpr unsigned num_threads() { return detail::warp_size; }
  WARPLOOM_FN static constexpr unsigned size() { return detail::warp_size; }

  /// The group's `warp_rank()` and `num_warps()`, as a tile of cooperative groups names them.
  WARPLOOM_FN unsigned meta_group_rank() const { return rank_; }
  WARPLOOM_FN unsigned meta_group_size() const { return count_; }

  /// Waits for the warp, and orders its accesses to memory.
  WARPLOOM_FN void sync() const { detail::sync_warp(detail::cpu::meeting::sync); }

  /// The value of `lane`, modulo 32.
  template <class T>
  WARPLOOM_FN T shfl(T value, unsigned lane) const {
    static_assert(detail::copies_as_bytes<T>, "warploom: only trivially copyable values can pass between lanes");
    return detail::shuffle(value, lane);
  }

  template <class T>
  WARPLOOM_FN T broadcast(T value, unsigned lane) const {
    return shfl(value, lane);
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

  /// The lanes whose value has the same bits as this one's. It has 32 or 64.
  template <class T>
  WARPLOOM_FN unsigned match_any(T value) const {
    if constexpr (sizeof(T) == 8) {
      const auto bits = detail::same_bits<detail::u64>(value);
      return match_any(static_cast<unsigned>(bits)) & match_any(static_cast<unsigned>(bits >> 32));
    } else {
      return detail::lanes_matching(detail::same_bits<unsigned>(value));
    }
  }

  /// Combines all 32 values and gives every lane the result. `op` is associative and commutative. With 32-bit integers
  /// and `cuda::std::plus`, `cuda::minimum`, `cuda::maximum` or a bitwise functor, this is one instruction.
  template <class T, class Op>
  WARPLOOM_FN T reduce(T value, Op op) const {
#ifdef __CUDA_ARCH__
    constexpr unsigned lanes = detail::all_lanes;
    if constexpr (detail::is_native<cuda::std::plus, T, Op>) {
      return __reduce_add_sync(lanes, value);
#if CCCL_VERSION >= 2008000  // the first with these two, in CUDA 12.9
    } else if constexpr (detail::is_native<cuda::minimum, T, Op>) {
      return __reduce_min_sync(lanes, value);
    } else if constexpr (detail::is_native<cuda::maximum, T, Op>) {
      return __reduce_max_sync(lanes, value);
#endif
    } else if constexpr (detail::is_native<cuda::std::bit_and, T, Op>) {
      return static_cast<T>(__reduce_and_sync(lanes, static_cast<unsigned>(value)));
    } else if constexpr (detail::is_native<cuda::std::bit_or, T, Op>) {
      return static_cast<T>(__reduce_or_sync(lanes, static_cast<unsigned>(value)));
    } else if constexpr (detail::is_native<cuda::std::bit_xor, T, Op>) {
      return static_cast<T>(__reduce_xor_sync(lanes, static_cast<unsigned>(value)));
    } else
#endif
    {
      for (unsigned mask = 1; mask < detail::warp_size; mask *= 2) value = op(value, shfl_xor(value, mask));
      return value;
    }
  }

  /// Combines the values of the lanes up to this one, in order. `op` is associative.
  template <class T, class Op>
  WARPLOOM_FN T inclusive_scan(T value, Op op) const {
    for (unsigned delta = 1; delta < detail::warp_size; delta *= 2) value = scan_step(value, delta, op);
    return value;
  }

  /// The same without this lane's own. Lane 0 gets `T{}`.
  template <class T, class Op>
  WARPLOOM_FN T exclusive_scan(T value, Op op) const {
    if constexpr (detail::sums_integers<T, Op>) {
      return detail::wrapping_difference(inclusive_scan(value, op), value);
    } else {
      value = shfl_up(inclusive_scan(value, op), 1);
      return thread_rank() == 0 ? T{} : value;
    }
  }

 private:
  friend class detail::collectives;

  template <class T, class Op>
  WARPLOOM_FN T scan_step(T value, unsigned delta, Op op) const {
#ifdef __CUDA_ARCH__
    if constexpr (detail::is_native<cuda::std::plus, T, Op>) {
      // The compiler would select the operand, which is one instruction more.
      asm volatile(
          "{ .reg .pred p; .reg .b32 below; shfl.sync.up.b32 below|p, %0, %1, 0, -1; @p add.s32 %0, %0, below; }"
          : "+r"(value)
          : "r"(delta));
      return value;
    } else
#endif
    {
      const T below = shfl_up(value, delta);
      return thread_rank() >= delta ? static_cast<T>(op(below, value)) : value;
    }
  }

  template <class T>
  static constexpr bool native = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

  unsigned rank_ = 0;
  unsigned count_ = 1;
  // A group gives its own. What bodies derive from `threadIdx` is worked out when the worker starts, for all its tasks
  // at once, and then spilled.
  unsigned lane_ = WARPLOOM_EITHER(threadIdx.x % detail::warp_size, detail::lane_index());
};

}  // namespace warploom
