// Each warp's own stack of spawned work. All scalar.
//
// A warp runs what it spawned itself, newest first. That costs no atomic, and keeps few nodes alive. A worker whose
// tasks do not spawn never touches it.
#pragma once

#include <warploom/device/base/copies.cuh>
#include <warploom/device/base/primitives.cuh>
#include <warploom/device/layout/block_map.hpp>
#include <warploom/device/layout/grid.hpp>

namespace warploom::detail {

class spawn_stack {
 public:
  WARPLOOM_FN u32 size() const { return size_; }

  /// The item `height` above the oldest.
  WARPLOOM_FN item at(const grid& gpu, u32 height) const { return fetch<item>(place(gpu, height)); }

  WARPLOOM_FN void push(const grid& gpu, item ready) { put<4>(place(gpu, size_++), ready); }
  WARPLOOM_FN item pop(const grid& gpu) { return at(gpu, --size_); }

  /// Pushes the item of each lane in `lanes`. Collective.
  WARPLOOM_FN void push_each(const grid& gpu, u32 lanes, item ready) {
    if (has_bit(lanes, lane_index())) put<4>(place(gpu, size_ + rank_in(lanes)), ready);
    on_first_lane([&] { size_ += count_bits(lanes); });
  }

  WARPLOOM_FN void forget_oldest(u32 count) {
    bottom_ += count;
    size_ -= count;
  }

 private:
  WARPLOOM_FN item* place(const grid& gpu, u32 height) const {
    return gpu.stacks + gpu.warp_number(block_index(), warp_index()) * stack_depth + (bottom_ + height) % stack_depth;
  }

  u8 bottom_;
  u8 size_;
};

WARPLOOM_FN spawn_stack& own_stack() { return warp_map::stack::as<spawn_stack>(shared_base(), warp_index()); }

}  // namespace warploom::detail
