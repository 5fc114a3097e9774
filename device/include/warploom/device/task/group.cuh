// The threads of one unit.
#pragma once

#include <cuda/std/span>

#include <warploom/device/policy/bundles.hpp>
#include <warploom/device/task/collectives.cuh>
#include <warploom/device/task/memory.cuh>

namespace warploom {
namespace detail {

/// What a body changes through its group, and so what all copies of the group share.
struct group_state {
  unit_memory memory;
  collectives together;
  bool logs_failure = false;  ///< this thread was the first to fail its narrow unit
  int failure_code = 0;
};

template <class Key>
class merge_sort;

}  // namespace detail

/// The threads that run one unit, and its shared memory. Valid only during the call that receives it. A copy stands for
/// the same group, so it can be passed by value, as cooperative groups are.
class group {
 public:
  /// Made by the worker.
  WARPLOOM_FN group(const detail::grid& grid, detail::membership place, detail::group_state& state)
      : grid_{grid}, place_{place}, state_{state} {}

  WARPLOOM_FN unsigned thread_rank() const { return place_.thread_rank(); }
  WARPLOOM_FN unsigned num_threads() const { return place_.threads(); }
  WARPLOOM_FN unsigned size() const { return num_threads(); }
  WARPLOOM_FN unsigned warp_rank() const { return place_.rank; }
  WARPLOOM_FN unsigned num_warps() const { return place_.warps; }

  /// A narrow unit has no warp of its own: there this stops the kernel, and `wait()` then throws.
  WARPLOOM_FN warploom::warp warp() const {
    if (place_.is_narrow()) detail::stop_with_fault(grid_, place_.unit(), detail::fault_kind::whole_warp);
    return {place_.rank, place_.warps, place_.lane};
  }

  /// Waits for every thread of the group, and orders their accesses to memory.
  WARPLOOM_FN void sync() const { place_.sync(detail::cpu::meeting::sync); }

  /// The next `count` uninitialised elements of the unit's memory. All threads make the same calls. Any `cuda::barrier`
  /// in a `T` is invalidated when the unit ends.
  ///
  /// Taking more than `needs` declared stops the kernel, and `wait()` then throws. So does a `T` that is aligned to
  /// more than both the task's `alignment` and 128 bytes, or 16 in a narrow unit.
  template <class T>
  WARPLOOM_FN cuda::std::span<T> shared(detail::any_number<std::size_t> count) {
    detail::unit_memory& memory = state_.memory;
    if (alignof(T) > detail::least_alignment && alignof(T) > memory.alignment()) {
      detail::stop_with_fault(grid_, place_.unit(), detail::fault_kind::misaligned, alignof(T));
    }
    const detail::u64 first = memory.next(alignof(T));
    const detail::u64 end = first + bytes_for<T>(std::size_t{count});
    if (end > memory.declared() && count != 0) {
      detail::stop_with_fault(grid_, place_.unit(), detail::fault_kind::overrun, end, memory.declared());
    }
    return {memory.take<T>(static_cast<detail::u32>(first), static_cast<detail::u32>(end)), std::size_t{count}};
  }

  // All threads make each of the next calls together. They are as a warp's, and do not stand in for `sync()`.

  template <class T, class Op>
  WARPLOOM_FN T reduce(T value, Op op) const {
    return state_.together.reduce(place_, value, op);
  }

  template <class T, class Op>
  WARPLOOM_FN T inclusive_scan(T value, Op op) const {
    return state_.together.inclusive_scan(place_, value, op);
  }

  template <class T, class Op>
  WARPLOOM_FN T exclusive_scan(T value, Op op) const {
    return state_.together.exclusive_scan(place_, value, op);
  }

  /// The value of the thread of this rank, which all threads agree on.
  template <class T>
  WARPLOOM_FN T broadcast(T value, unsigned rank) const {
    return state_.together.broadcast(place_, value, rank);
  }

  WARPLOOM_FN bool any(bool vote) const { return state_.together.any(place_, vote); }
  WARPLOOM_FN bool all(bool vote) const { return !any(!vote); }

  /// Marks the unit as failed with the first `code` that any of its threads gives, and returns.
  /// Every thread must still reach each `sync()`.
  WARPLOOM_FN void fail(int code) const {
    detail::unit_status& status = detail::status_of(place_.leader);
    if (!place_.is_narrow()) {
      status.fail(code);
    } else if (status.fail_narrow(place_.narrow().mask())) {
      state_.logs_failure = true;
      state_.failure_code = code;
    }
  }

 private:
  template <class Key>
  friend class detail::merge_sort;

  const detail::grid& grid_;
  detail::membership place_;
  detail::group_state& state_;
};

}  // namespace warploom
