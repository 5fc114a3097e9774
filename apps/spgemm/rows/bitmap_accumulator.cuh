// The accumulator for a row whose columns lie close together: a bitmap of its span. The sums then take no more room
// than the row itself.
#pragma once

#include <warploom/warploom.cuh>

#include <cuda/std/bit>

#include <cstddef>
#include <cstdint>

#include "spgemm/rows/column_bitmap.cuh"
#include "spgemm/rows/row_products.cuh"

namespace warploom::spgemm {

struct bitmap_accumulator {
  /// Whether this beats a hash table for up to `entries` columns: it costs a few steps a word, and saves a sort.
  __host__ __device__ static bool suits(std::uint32_t span, std::uint32_t entries) {
    return words_for(span) <= 512 || words_for(span) / 2 <= entries;
  }

  __host__ __device__ static std::size_t bytes_to_count(std::uint32_t span) {
    return bytes_for<std::uint32_t>(words_for(span));
  }

  /// This thread's share of the number of entries in the row.
  __host__ __device__ static std::uint32_t count(group& g, const product_row& row, row_products& products) {
    const std::uint32_t size = words_for(row.span);
    std::uint32_t* marks = g.shared<std::uint32_t>(size).data();
    for (auto i = g.thread_rank(); i < size; i += g.num_threads()) marks[i] = 0;
    products.for_each(g, [&](std::uint32_t column, double) {
      const std::uint32_t bit = column - row.first_column;
      set_mark(marks[bit / 32], bit % 32);
    });
    std::uint32_t found = 0;
    for (auto i = g.thread_rank(); i < size; i += g.num_threads()) found += cuda::std::popcount(marks[i]);
    return found;
  }

  __host__ __device__ static std::size_t bytes_to_compute(const product_row& row) {
    return bytes_for<bitmap_word, double, std::uint32_t>(words_for(row.span), row.entries, row.entries);
  }

  __host__ __device__ static void compute(group& g, const product_row& row, row_products& products,
                                          std::int32_t* out_columns, double* out_values) {
    const column_bitmap bitmap{g.shared<bitmap_word>(words_for(row.span)).data(), words_for(row.span)};
    double* sums = g.shared<double>(row.entries).data();
    std::uint32_t* columns = g.shared<std::uint32_t>(row.entries).data();
    bitmap.clear(g);
    for (auto i = g.thread_rank(); i < row.entries; i += g.num_threads()) sums[i] = 0;

    products.for_each(g, [&](std::uint32_t column, double) { bitmap.mark(column - row.first_column); });
    bitmap.count_marks(g);
    products.for_each(g, [&](std::uint32_t column, double product) {
      const std::uint32_t place = bitmap.place_of(column - row.first_column);
      columns[place] = column;  // every thread that writes here writes the same
      atomic_add(&sums[place], product);
    });

    for (auto i = g.thread_rank(); i < row.entries; i += g.num_threads()) {
      out_columns[i] = columns[i];
      out_values[i] = sums[i];
    }
  }
};

}  // namespace warploom::spgemm
