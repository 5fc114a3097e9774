#pragma once

#include <warploom/warploom.cuh>

#include <cstdint>

namespace warploom::sort {

/// A list in device memory that one batch of a sort fills for the next. Sorts use two counts in turn, and each clears
/// the other's, so that no batch has to run first for that.
template <class Item>
struct growing_list {
  Item* items;
  std::uint32_t* count;
  std::uint32_t* next_count;

  /// Returns the first of so many new places.
  [[nodiscard]] __host__ __device__ Item* append(std::uint32_t places) const {
    return items + atomic_add(count, places);
  }

  __host__ __device__ void clear_next() const { *next_count = 0; }
};

}  // namespace warploom::sort
