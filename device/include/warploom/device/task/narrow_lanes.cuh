// The lanes of a unit that is narrower than a warp, and their collectives. They never wait for another unit's lanes.
#pragma once

#include <warploom/device/base/primitives.cuh>

namespace warploom::detail {

/// Its members are named as those of `warp`, so that one algorithm can take either.
class narrow_lanes {
 public:
  /// `count` is a power of two. The CPU back end names `unit` if its lanes reach different collectives.
  WARPLOOM_FN narrow_lanes(u32 count, u32 lane, u32 unit) : count_{count}, lane_{lane}, unit_{unit} {}

  WARPLOOM_FN u32 size() const { return count_; }
  WARPLOOM_FN u32 thread_rank() const { return lane_ & (count_ - 1); }
  WARPLOOM_FN u32 mask() const { return low_bits(count_) << (lane_ - thread_rank()); }

  WARPLOOM_FN void sync([[maybe_unused]] cpu::meeting kind) const {
    if (count_ != 1) WARPLOOM_EITHER(__syncwarp(mask()), meet(kind, 0));
  }

  /// The value of the thread of this rank, modulo their number.
  template <class T>
  WARPLOOM_FN T shfl(T value, u32 rank) const {
    static_assert(copies_as_bytes<T>, "warploom: only trivially copyable values can pass between lanes");
    if (count_ == 1) return value;
    return pass_in_pieces(value, [&](auto piece) {
      return WARPLOOM_EITHER(__shfl_sync(mask(), piece, static_cast<int>(rank), static_cast<int>(count_)),
                             meet(cpu::meeting::shuffle, piece)[rank % count_]);
    });
  }

  template <class T>
  WARPLOOM_FN T shfl_xor(T value, u32 lanes) const {
    return shfl(value, lane_ ^ lanes);
  }

  WARPLOOM_FN bool any(bool vote) const {
    if (count_ == 1) return vote;
#ifdef __CUDA_ARCH__
    return __any_sync(mask(), vote) != 0;
#else
    const u64* votes = meet(cpu::meeting::vote, vote);
    for (u32 rank = 0; rank < count_; ++rank) vote = vote || votes[rank] != 0;
    return vote;
#endif
  }

  /// By shuffles, since the instruction for this would serve a warp's units one after another.
  template <class T, class Op>
  WARPLOOM_FN T reduce(T value, Op op) const {
    for (u32 lanes = 1; lanes < count_; lanes *= 2) value = op(value, shfl_xor(value, lanes));
    return value;
  }

  template <class T, class Op>
  WARPLOOM_FN T inclusive_scan(T value, Op op) const {
    for (u32 delta = 1; delta < count_; delta *= 2) {
      const T below = shfl(value, lane_ - delta);
      if (thread_rank() >= delta) value = static_cast<T>(op(below, value));
    }
    return value;
  }

  template <class T, class Op>
  WARPLOOM_FN T exclusive_scan(T value, Op op) const {
    value = shfl(inclusive_scan(value, op), lane_ - 1);
    return thread_rank() == 0 ? T{} : value;
  }

  /// The largest `value` of this unit and of whichever neighbours are at the same place. A branch on that keeps them
  /// together, where on their own values the warp would take each way in turn.
  WARPLOOM_FN u32 largest_around(u32 value) const {
    return WARPLOOM_EITHER(shfl(__reduce_max_sync(__activemask(), value), 0), value);
  }

 private:
  const u64* meet(cpu::meeting kind, u64 value) const { return cpu::meet_narrow(kind, value, count_, unit_); }

  u32 count_;
  u32 lane_;
  u32 unit_;
};

}  // namespace warploom::detail
