// Owned device and mapped memory, and the cache that keeps a steady `submit` from allocating.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include <warploom/host/platform.hpp>

#include "support/brief_mutex.hpp"

namespace warploom::detail {

class memory_cache;

/// Goes back to its cache when destroyed.
class memory_block {
 public:
  memory_block() = default;
  memory_block(memory_cache& home, memory_kind kind, std::byte* data, std::size_t bytes)
      : home_{&home}, kind_{kind}, data_{data}, bytes_{bytes} {}
  memory_block(memory_block&& other) noexcept { *this = std::move(other); }
  memory_block& operator=(memory_block&& other) noexcept {
    std::swap(home_, other.home_);
    std::swap(kind_, other.kind_);
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~memory_block();

  std::byte* data() const { return data_; }
  std::size_t size() const { return bytes_; }

 private:
  memory_cache* home_ = nullptr;
  memory_kind kind_{};
  std::byte* data_ = nullptr;
  std::size_t bytes_ = 0;
};

/// Thread-safe. It holds its mutex across no call to the device.
class memory_cache {
 public:
  explicit memory_cache(platform& device) : device_{device} {}
  ~memory_cache();

  /// At least `bytes`, holding whatever its last user left.
  memory_block take(memory_kind kind, std::size_t bytes);
  memory_block take_zeroed(memory_kind kind, std::size_t bytes);
  void give_back(memory_kind kind, std::byte* data, std::size_t bytes) noexcept;

  /// Allocates outside the cache. If memory is short, it gives up what is cached and tries again.
  std::byte* allocate(memory_kind kind, std::size_t bytes);

  /// A moment, on a clock that counts the blocks given back.
  u64 now();

  /// The surplus is the idle blocks beyond a few tens of MiB, as far as they have been idle since before that moment.
  bool has_surplus(u64 idle_before);
  void release_surplus(u64 idle_before) noexcept;
  void release_all() noexcept;

 private:
  struct idle_block {
    std::byte* data;
    u64 since;
  };
  struct shelf {
    std::vector<idle_block> idle;  // has capacity for every block of its size, so giving one back cannot throw
    std::size_t blocks = 0;
  };
  using shelves_by_size = std::map<std::size_t, shelf>;
  struct store {
    shelves_by_size shelves;
    std::size_t idle_bytes = 0;
  };
  /// Which idle blocks to release.
  struct selection {
    std::size_t keep = 0;                 ///< stop once no more bytes than this are idle
    std::size_t below = ~std::size_t{0};  ///< only smaller ones
    u64 idle_before = ~u64{0};
  };

  store& store_of(memory_kind kind) { return stores_[static_cast<std::size_t>(kind)]; }
  memory_block take_idle(memory_kind kind, std::size_t size);
  bool keeps_all(memory_kind kind) const;
  bool may_release(memory_kind kind) const;
  shelves_by_size::value_type* choose_victim(memory_kind kind, const selection& which);
  void release_idle(memory_kind kind, const selection& which) noexcept;

  platform& device_;
  brief_mutex mutex_;
  std::array<store, 2> stores_;
  u64 moments_ = 0;
};

/// Lays arrays out end to end. A first pass without memory finds the size.
class carver {
 public:
  explicit carver(std::byte* base = nullptr) : base_{base} {}

  template <class T>
  void operator()(T*& array, std::size_t count) {
    constexpr std::size_t alignment = 256;
    array = base_ != nullptr ? reinterpret_cast<T*>(base_ + used_) : nullptr;
    used_ += align_up(count * sizeof(T), alignment);
  }

  std::size_t used() const { return used_; }

 private:
  std::byte* base_;
  std::size_t used_ = 0;
};

/// One zeroed block for the arrays that `describe(carver&)` names.
template <class Describe>
memory_block carve(memory_cache& cache, memory_kind kind, Describe describe) {
  carver measure;
  describe(measure);
  memory_block block = cache.take_zeroed(kind, measure.used());
  carver place{block.data()};
  describe(place);
  return block;
}

}  // namespace warploom::detail
