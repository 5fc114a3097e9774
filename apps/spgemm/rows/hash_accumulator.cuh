// The accumulator for a row whose columns lie far apart: a hash table with linear probing, and a sort at the end.
#pragma once

#include <warploom/warploom.cuh>

#include <cstddef>
#include <cstdint>

#include "spgemm/rows/row_products.cuh"

namespace warploom::spgemm {

class hash_accumulator {
 public:
  __host__ __device__ static std::size_t bytes_to_count(const product_row& row) {
    return bytes_for<std::uint32_t>(slots_for(row.products));
  }

  /// This thread's share of the number of entries in the row.
  __host__ __device__ static std::uint32_t count(group& g, const product_row& row, row_products& products) {
    const hash_accumulator table(g, row.products);
    std::uint32_t found = 0;
    products.for_each(g, [&](std::uint32_t column, double) { found += table.find_or_add(column).added; });
    return found;
  }

  __host__ __device__ static std::size_t bytes_to_compute(const product_row& row) {
    const std::uint32_t slots = slots_for(row.entries);
    return bytes_for<std::uint32_t, double>(slots, slots) + group_sort<std::uint32_t>::bytes(slots);
  }

  __host__ __device__ static void compute(group& g, const product_row& row, row_products& products,
                                          std::int32_t* out_columns, double* out_values) {
    const hash_accumulator table(g, row.entries);
    double* sums = g.shared<double>(table.slots_).data();
    for (auto i = g.thread_rank(); i < table.slots_; i += g.num_threads()) sums[i] = 0;
    products.for_each(
        g, [&](std::uint32_t column, double product) { atomic_add(&sums[table.find_or_add(column).slot], product); });

    // Vacant slots sort last. Looking each column up again is cheaper than carrying its sum through the sort.
    const group_sort<std::uint32_t> columns(g, table.columns_, table.slots_);
    for (auto i = g.thread_rank(); i < row.entries; i += g.num_threads()) {
      out_columns[i] = columns.key(i);
      out_values[i] = sums[table.find_or_add(columns.key(i)).slot];
    }
  }

 private:
  static constexpr std::uint32_t vacant = UINT32_MAX;

  struct place {
    std::uint32_t slot;
    bool added;
  };

  /// At most two thirds full. A multiple of four, so that the sort's memory follows without padding.
  __host__ __device__ static std::uint32_t slots_for(std::uint32_t columns) {
    return (columns + columns / 2 + 4) / 4 * 4;
  }

  /// The table is ready after the next sync.
  __host__ __device__ hash_accumulator(group& g, std::uint32_t most_columns)
      : slots_(slots_for(most_columns)), columns_(g.shared<std::uint32_t>(slots_).data()) {
    for (auto i = g.thread_rank(); i < slots_; i += g.num_threads()) columns_[i] = vacant;
  }

  [[nodiscard]] __host__ __device__ place find_or_add(std::uint32_t column) const {
    // Two rounds, as a single multiplication makes long clusters of the columns at some strides.
    std::uint32_t hash = column * 0x9E3779B1U;
    hash = (hash ^ hash >> 15) * 0x85EBCA6BU;
    auto slot = static_cast<std::uint32_t>(std::uint64_t{hash} * slots_ >> 32);
    for (;; slot = slot + 1 < slots_ ? slot + 1 : 0) {
      // A slot is written once, so only one that looks vacant needs the atomic.
      std::uint32_t held = columns_[slot];
      if (held == vacant) held = atomic_cas(&columns_[slot], vacant, column);
      if (held == vacant || held == column) return {slot, held == vacant};
    }
  }

  std::uint32_t slots_;
  std::uint32_t* columns_;
};

}  // namespace warploom::spgemm
