// Holds the memory of dropped buffers and plans until the batches that may use it have ended.
#pragma once

#include <atomic>
#include <deque>

#include <warploom/host/platform.hpp>

namespace warploom::detail {

/// It knows batches by their order among all those of the engine, submitted or launched. The engine's mutex guards it,
/// except where a member says otherwise.
class reclaimer {
 public:
  struct held_memory {
    u64 order;  ///< of the first batch that cannot be using it
    std::byte* memory;
    std::size_t bytes;
  };

  explicit reclaimer(platform& device) : device_{device} {}
  ~reclaimer() {
    for (const held_memory& each : held_) release(each);
  }
  reclaimer(const reclaimer&) = delete;
  reclaimer& operator=(const reclaimer&) = delete;

  /// The order of a new batch.
  u64 take_order() { return next_order_++; }
  u64 next_order() const { return next_order_; }

  void release_later(std::byte* memory, std::size_t bytes) {
    held_.push_back({next_order_, memory, bytes});
    ++unreleased_;
  }

  /// Whether any is held, or taken and not yet released. Needs no lock.
  bool holds_memory() const { return unreleased_.load(std::memory_order_acquire) != 0; }

  /// Whether some is free to go, given that all batches before `order` have ended.
  bool has_any_before(u64 order) const { return !held_.empty() && held_.front().order <= order; }

  held_memory take() {
    const held_memory oldest = held_.front();
    held_.pop_front();
    return oldest;
  }

  /// Call it without the lock.
  void release(const held_memory& taken) {
    device_.release(memory_kind::device, taken.memory, taken.bytes);
    --unreleased_;
  }

 private:
  platform& device_;
  u64 next_order_ = 0;
  std::deque<held_memory> held_;
  std::atomic<std::size_t> unreleased_{0};
};

}  // namespace warploom::detail
