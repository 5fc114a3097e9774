// A unit's memory: where it lies, and what the body has taken of it.
#pragma once

#include <warploom/device/base/async.cuh>
#include <warploom/device/policy/alignment.hpp>
#include <warploom/device/task/membership.cuh>

namespace warploom::detail {

struct reserved_memory {
  u32 offset;  ///< in bytes from the start of shared memory, unless it spills
  u32 bytes;
  std::byte* spill = nullptr;

  WARPLOOM_FN std::byte* at(u32 byte) const {
    return spill != nullptr ? spill + byte : shared_base() + (offset + byte);
  }

  /// What is left for a unit of this task, without its padding.
  template <class Task>
  WARPLOOM_FN reserved_memory aligned() const {
    if constexpr (padding_of<Task> == 0) {
      return *this;
    } else {
      // A swizzle follows the address within shared memory.
      const auto generic = reinterpret_cast<std::uintptr_t>(at(0));
      const auto address = WARPLOOM_EITHER(spill != nullptr ? generic : __cvta_generic_to_shared(at(0)), generic);
      const u32 skipped = (0U - static_cast<u32>(address)) % alignment_of<Task>;
      return {offset + skipped, bytes - padding_of<Task>, spill != nullptr ? spill + skipped : nullptr};
    }
  }
};

/// A barrier has a destructor, and so has whatever holds one, such as a pipeline's state.
template <class T>
inline constexpr bool may_hold_barrier = !std::is_trivially_destructible_v<T> && alignof(T) >= sizeof(u64);

/// Each thread keeps its own, and all of a group's are alike.
class unit_memory {
 public:
  WARPLOOM_FN unit_memory(reserved_memory whole, u32 alignment) : whole_{whole}, alignment_{alignment} {}

  WARPLOOM_FN u32 declared() const { return whole_.bytes; }
  WARPLOOM_FN u32 alignment() const { return alignment_; }

  /// Where a piece that is so aligned would start.
  WARPLOOM_FN u64 next(std::size_t alignment) const { return align_up(taken_, alignment); }

  template <class T>
  WARPLOOM_FN T* take(u32 first, u32 end) {
    taken_ = end;
    is_used_ = true;
    if constexpr (may_hold_barrier<T>) {
      if (whole_.spill == nullptr && first != end) barriers_ = {may_hold_barriers() ? barriers_.begin : first, end};
      order_before_async_copies();
    }
    WARPLOOM_EITHER(, cpu::allow_access(whole_.at(first), end - first));
    return reinterpret_cast<T*>(whole_.at(first));
  }

  // The compiler knows that these are false, for a body that takes nothing, or no such type.
  WARPLOOM_FN bool is_used() const { return is_used_; }
  WARPLOOM_FN bool may_hold_barriers() const { return !barriers_.empty(); }

  /// Collective, by the group, after the body.
  WARPLOOM_FN void invalidate_barriers(const membership& place) const {
    constexpr u32 word = sizeof(u64);
    WARPLOOM_KEEP_ROLLED
    for (u32 at = barriers_.begin + place.thread_rank() * word; at < barriers_.end; at += place.threads() * word) {
      invalidate_barrier(shared_base() + (whole_.offset + at));
    }
  }

 private:
  reserved_memory whole_;
  u32 alignment_;
  u32 taken_ = 0;
  bool is_used_ = false;
  range barriers_{};  // the bytes from the first piece that may hold one to the last
};

}  // namespace warploom::detail
