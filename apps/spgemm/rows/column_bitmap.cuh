// A bit for each column, which marks those that occur in a row. The number of marks before a column is its place in
// the row, so that comes out sorted with no sorting.
#pragma once

#include <warploom/warploom.cuh>

#include <cuda/std/bit>

#include <cstdint>

#include "spgemm/layout.hpp"
#include "spgemm/rows/thread_range.cuh"

namespace warploom::spgemm {

/// Marks are never cleared, so a stale look only costs an atomic. Most products find their mark set.
__host__ __device__ inline void set_mark(std::uint32_t& marks, unsigned bit) {
  if ((marks >> bit & 1) == 0) atomic_or(&marks, 1U << bit);
}

/// In shared or global memory.
struct column_bitmap {
  bitmap_word* words;
  std::uint32_t size;

  /// Collective. It does not sync.
  __host__ __device__ void clear(const group& g) const {
    for (auto i = g.thread_rank(); i < size; i += g.num_threads()) words[i].marks = 0;
  }

  __host__ __device__ void mark(std::uint32_t column) const { set_mark(words[column / 32].marks, column % 32); }

  /// Readies `place_of`, for after a sync. The last thread gets the number of all marks. Collective.
  __host__ __device__ std::uint32_t count_marks(const group& g) const {
    const thread_range mine(g, size);
    std::uint32_t marks = 0;
    for (auto i = mine.first; i < mine.end; ++i) marks += cuda::std::popcount(words[i].marks);
    marks = g.exclusive_scan(marks, cuda::std::plus<>{});
    for (auto i = mine.first; i < mine.end; ++i) {
      words[i].before = marks;
      marks += cuda::std::popcount(words[i].marks);
    }
    return marks;
  }

  [[nodiscard]] __host__ __device__ std::uint32_t place_of(std::uint32_t column) const {
    const bitmap_word found = words[column / 32];
    return found.before + cuda::std::popcount(found.marks & ((1U << column % 32) - 1));
  }
};

}  // namespace warploom::spgemm
