// The accumulator for a row whose columns lie close together.
//
// A bit for each column of the row's span marks those that occur. The number of marks before a column is its place
// in the result, so the row comes out sorted with no sorting, and the sums take no more room than the row itself.
#pragma once

#include <warploom/warploom.cuh>

#include <cuda/std/bit>

#include <cstddef>
#include <cstdint>

#include "spgemm/row_products.cuh"

namespace warploom::spgemm {

struct bitmap_accumulator {
  __host__ __device__ static std::uint32_t words(std::uint32_t span) { return (span + 31) / 32; }

  /// Whether this beats a hash table for up to `entries` columns: it costs a few steps a word, and saves a sort.
  __host__ __device__ static bool suits(std::uint32_t span, std::uint32_t entries) {
    return words(span) <= 512 || words(span) / 2 <= entries;
  }

  __host__ __device__ static std::size_t bytes_to_count(std::uint32_t span) {
    return bytes_for<std::uint32_t>(words(span));
  }

  /// This thread's share of the number of entries in the row.
  __host__ __device__ static std::uint32_t count(group& g, const product_row& row, row_products& products) {
    const std::uint32_t size = words(row.span);
    std::uint32_t* marks = g.shared<std::uint32_t>(size).data();
    for (auto i = g.thread_rank(); i < size; i += g.num_threads()) marks[i] = 0;
    products.for_each(g, [&](std::uint32_t column, double) {
      const std::uint32_t bit = column - row.first_column;
      mark(marks[bit / 32], bit % 32);
    });
    std::uint32_t found = 0;
    for (auto i = g.thread_rank(); i < size; i += g.num_threads()) found += cuda::std::popcount(marks[i]);
    return found;
  }

  __host__ __device__ static std::size_t bytes_to_compute(const product_row& row) {
    return bytes_for<word, double, std::uint32_t>(words(row.span), row.entries, row.entries);
  }

  __host__ __device__ static void compute(group& g, const product_row& row, row_products& products,
                                          std::int32_t* out_columns, double* out_values) {
    const std::uint32_t size = words(row.span);
    word* bitmap = g.shared<word>(size).data();
    double* sums = g.shared<double>(row.entries).data();
    std::uint32_t* columns = g.shared<std::uint32_t>(row.entries).data();
    for (auto i = g.thread_rank(); i < size; i += g.num_threads()) bitmap[i].marks = 0;
    for (auto i = g.thread_rank(); i < row.entries; i += g.num_threads()) sums[i] = 0;

    products.for_each(g, [&](std::uint32_t column, double) {
      const std::uint32_t bit = column - row.first_column;
      mark(bitmap[bit / 32].marks, bit % 32);
    });
    count_marks_before(g, bitmap, size);
    products.for_each(g, [&](std::uint32_t column, double product) {
      const std::uint32_t bit = column - row.first_column;
      const word found = bitmap[bit / 32];
      const std::uint32_t place = found.before + cuda::std::popcount(found.marks & ((1U << bit % 32) - 1));
      columns[place] = column;  // every thread that writes here writes the same
      atomic_add(&sums[place], product);
    });

    for (auto i = g.thread_rank(); i < row.entries; i += g.num_threads()) {
      out_columns[i] = columns[i];
      out_values[i] = sums[i];
    }
  }

 private:
  struct alignas(8) word {
    std::uint32_t marks;
    std::uint32_t before;  ///< the marks in all earlier words
  };

  /// Marks are never cleared, so a stale look only costs an atomic. Most products find their mark set.
  __host__ __device__ static void mark(std::uint32_t& marks, unsigned bit) {
    if ((marks >> bit & 1) == 0) atomic_or(&marks, 1U << bit);
  }

  __host__ __device__ static void count_marks_before(group& g, word* bitmap, std::uint32_t size) {
    const thread_range mine(g, size);
    std::uint32_t marks = 0;
    for (auto i = mine.first; i < mine.end; ++i) marks += cuda::std::popcount(bitmap[i].marks);
    marks = g.exclusive_scan(marks, cuda::std::plus<>{});
    for (auto i = mine.first; i < mine.end; ++i) {
      bitmap[i].before = marks;
      marks += cuda::std::popcount(bitmap[i].marks);
    }
    g.sync();
  }
};

}  // namespace warploom::spgemm
