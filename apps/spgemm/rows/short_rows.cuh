// Rows of few products, which a narrow unit merges in registers. They need no survey, accumulator or binning.
#pragma once

#include <warploom/warploom.cuh>

#include <cuda/functional>
#include <cuda/std/functional>

#include <cstdint>

#include "common/device_math.cuh"
#include "spgemm/layout.hpp"

namespace warploom::spgemm {

/// The rows of B that one row of A multiplies. Each thread holds the heads of a few.
class row_merge {
 public:
  static constexpr unsigned threads = 4;
  static constexpr unsigned heads = most_short_factors / threads;
  static constexpr std::uint32_t no_column = UINT32_MAX;

  /// Collective. Only a row that `is_short` can be merged.
  __host__ __device__ row_merge(const group& g, csr_view a, csr_view b, std::uint32_t row) : b_(b) {
    const auto [first, factors] = a.factors_of(row);
    if (factors > most_short_factors) return;
    std::uint32_t products = 0;
    WARPLOOM_APP_UNROLL
    for (unsigned i = 0; i < heads; ++i) {
      const std::uint32_t own = i * threads + g.thread_rank();
      if (own >= factors) continue;
      const std::int32_t* offsets = b.row_offsets + a.columns[first + own];
      heads_[i] = {a.values[first + own], static_cast<std::uint32_t>(offsets[0]),
                   static_cast<std::uint32_t>(offsets[1])};
      products += heads_[i].end - heads_[i].position;
    }
    for (head& each : heads_) load_column(each);
    is_short_ = g.reduce(products, cuda::std::plus<>{}) <= most_short_products;
  }

  [[nodiscard]] __host__ __device__ bool is_short() const { return is_short_; }

  /// The next column of the row of C, or `no_column`. Collective.
  [[nodiscard]] __host__ __device__ std::uint32_t next_column(const group& g) const {
    std::uint32_t lowest = no_column;
    for (const head& each : heads_) lowest = app::smaller(lowest, each.column);
    return g.reduce(lowest, cuda::minimum<>{});
  }

  /// Moves past that column, and returns the sum of this thread's products there.
  __host__ __device__ double take(std::uint32_t column) {
    double sum = 0;
    for (head& each : heads_) {
      if (each.column != column) continue;
      sum += each.factor * b_.values[each.position++];
      load_column(each);
    }
    return sum;
  }

 private:
  struct head {
    double factor;
    std::uint32_t position;
    std::uint32_t end;
    std::uint32_t column = no_column;
  };

  __host__ __device__ void load_column(head& each) const {
    each.column = each.position < each.end ? b_.columns[each.position] : no_column;
  }

  csr_view b_;
  head heads_[heads]{};
  bool is_short_ = false;
};

/// Counts the entries of each short row, and lists the other rows for `survey_rows`.
struct count_short_rows {
  using unit = std::uint32_t;
  static constexpr bool portable = true;
  static constexpr unsigned threads = row_merge::threads;

  csr_view a;
  csr_view b;
  std::int32_t* lengths;
  row_list others;

  __host__ __device__ demand needs(unit) const { return {}; }

  __host__ __device__ void operator()(group& g, unit row) const {
    row_merge merge(g, a, b, row);
    std::int32_t entries = 0;
    if (merge.is_short()) {
      for (std::uint32_t column = 0; (column = merge.next_column(g)) != row_merge::no_column; ++entries) {
        merge.take(column);
      }
    } else if (g.thread_rank() == 0) {
      others.rows[atomic_add(others.count, 1)] = row;
    }
    if (g.thread_rank() == 0) lengths[row] = entries;
  }
};

/// Writes each short row of C.
struct compute_short_rows {
  using unit = std::uint32_t;
  static constexpr bool portable = true;
  static constexpr unsigned threads = row_merge::threads;

  csr_view a;
  csr_view b;
  csr_output c;

  __host__ __device__ demand needs(unit) const { return {}; }

  __host__ __device__ void operator()(group& g, unit row) const {
    const std::uint32_t first = c.row_offsets[row];
    const std::uint32_t end = c.row_offsets[row + 1];
    row_merge merge(g, a, b, row);
    if (!merge.is_short()) return;
    // Each thread keeps one of the next few entries, so that they store them together.
    for (std::uint32_t next = first; next < end; next += threads) {
      std::uint32_t own_column = 0;
      double own_sum = 0;
      WARPLOOM_APP_UNROLL
      for (unsigned rank = 0; rank < threads; ++rank) {
        if (next + rank == end) break;
        const std::uint32_t column = merge.next_column(g);
        const double sum = g.reduce(merge.take(column), cuda::std::plus<>{});
        own_column = rank == g.thread_rank() ? column : own_column;
        own_sum = rank == g.thread_rank() ? sum : own_sum;
      }
      if (const std::uint32_t own = next + g.thread_rank(); own < end) {
        c.columns[own] = static_cast<std::int32_t>(own_column);
        c.values[own] = own_sum;
      }
    }
  }
};

}  // namespace warploom::spgemm
