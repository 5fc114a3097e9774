// Spreads the products of one row evenly over a group of any width.
//
// Each factor a(i, k) multiplies row k of B, and those rows differ in length by orders of magnitude. So they are
// numbered as if they lay end to end, and each warp takes an equal range of that numbering. Neighbouring lanes read
// neighbouring entries of B, and no lane idles on a short row or waits for a long one.
#pragma once

#include <warploom/warploom.cuh>

#include <cuda/std/bit>
#include <cuda/std/functional>

#include <cstddef>
#include <cstdint>

#include "spgemm/layout.hpp"
#include "spgemm/rows/thread_range.cuh"

namespace warploom::spgemm {

class row_products {
 public:
  static constexpr std::uint32_t most_staged = 1024;

  /// The shared memory that the constructor takes. It is a multiple of 16, so what follows needs no padding.
  __host__ __device__ static std::size_t bytes(std::uint32_t factors) {
    return bytes_for<source>(app::smaller(factors, most_staged));
  }

  /// Collective. There is at least one factor, and B has at least one entry.
  __host__ __device__ row_products(group& g, csr_view a, csr_view b, factor_range factors)
      : a_columns_(a.columns + factors.first),
        a_values_(a.values + factors.first),
        b_(b),
        factors_(factors.count),
        sources_(g.shared<source>(app::smaller(factors_, most_staged)).data()) {}

  /// Calls `visit(column, product)` for every product, in some thread. Collective; syncs before and after the calls.
  /// A visitor that ignores the product causes no load of B's values.
  template <class Visit>
  __host__ __device__ void for_each(group& g, Visit visit) {
    WARPLOOM_APP_NO_UNROLL
    for (std::uint32_t first = 0; first < factors_; first += most_staged) {
      const std::uint32_t count = app::smaller(factors_ - first, most_staged);
      if (first != staged_) stage(g, first, count);
      g.sync();
      visit_staged(g, count - 1, 0, 1, visit);
      g.sync();
    }
  }

  /// For up to `most_staged` factors: returns about how many products they have. Collective.
  __host__ __device__ std::uint32_t stage_all(group& g) {
    stage(g, 0, factors_);
    g.sync();
    return sources_[factors_ - 1].end;
  }

  /// After that: visits one of several equal pieces of those products. Collective.
  template <class Visit>
  __host__ __device__ void for_each_in_piece(group& g, std::uint32_t piece, std::uint32_t pieces, Visit visit) const {
    visit_staged(g, factors_ - 1, piece, pieces, visit);
  }

 private:
  /// Loads that each thread keeps in flight.
  static constexpr unsigned depth = 3;

  static constexpr std::uint32_t nowhere = UINT32_MAX;

  /// One factor and its row of B. An empty row stands in for one product, whose position is `nowhere`.
  struct alignas(16) source {
    double factor;
    std::uint32_t end;    ///< the number after that of its last product
    std::uint32_t shift;  ///< turns the number of a product into its position in B, modulo 2^32
  };

  __host__ __device__ void stage(group& g, std::uint32_t first, std::uint32_t count) {
    const thread_range mine(g, count);
    std::uint32_t products = 0;
    WARPLOOM_APP_NO_UNROLL
    for (std::uint32_t i = mine.first; i < mine.end; ++i) {
      const std::int32_t* offsets = b_.row_offsets + a_columns_[first + i];
      const std::uint32_t length = offsets[1] - offsets[0];
      const std::uint32_t shift = (length != 0 ? offsets[0] : nowhere) - products;
      products += app::larger(length, 1U);
      sources_[i] = {a_values_[first + i], products, shift};
    }
    const std::uint32_t before = g.exclusive_scan(products, cuda::std::plus<>{});
    WARPLOOM_APP_NO_UNROLL
    for (std::uint32_t i = mine.first; i < mine.end; ++i) {
      sources_[i].end += before;
      sources_[i].shift -= before;
    }
    staged_ = first;
  }

  /// The source of product `number`, by bisection.
  [[nodiscard]] __host__ __device__ std::uint32_t find_source(std::uint32_t number, std::uint32_t last) const {
    std::uint32_t index = 0;
    while (index < last) {
      const std::uint32_t middle = (index + last) / 2;
      const bool passed = sources_[middle].end <= number;
      index = passed ? middle + 1 : index;
      last = passed ? last : middle;
    }
    return index;
  }

  /// The source of product `first` + lane. `index` is that of product `first`, and moves on to that of `first` + 32.
  /// No source is empty, so only the next 32 can end here: each lane looks at one, and sets a bit where it ends.
  __host__ __device__ std::uint32_t next_source(warp w, std::uint32_t first, std::uint32_t& index,
                                                std::uint32_t last) const {
    const std::uint32_t last_lane = sources_[app::smaller(index + w.thread_rank(), last)].end - first - 1;
    const std::uint32_t ends = w.reduce(last_lane < app::warp_lanes ? 1U << last_lane : 0U, cuda::std::bit_or<>{});
    const std::uint32_t mine = index + cuda::std::popcount(ends & ((1U << w.thread_rank()) - 1));
    index += cuda::std::popcount(ends);
    return app::smaller(mine, last);
  }

  template <class Visit>
  __host__ __device__ void visit_staged(group& g, std::uint32_t last, std::uint32_t piece, std::uint32_t pieces,
                                        Visit& visit) const {
    const warp w = g.warp();
    const std::uint32_t total = sources_[last].end;
    const std::uint32_t threads = pieces * g.num_threads();
    const std::uint32_t per_warp = (total + threads - 1) / threads * app::warp_lanes;
    std::uint32_t first = (piece * g.num_warps() + g.warp_rank()) * per_warp;
    const std::uint32_t end = app::smaller(total, first + per_warp);
    std::uint32_t index = first == 0 ? 0 : find_source(first, last);
    for (; first < end; first += depth * app::warp_lanes) {
      std::uint32_t from[depth];
      if (sources_[index].end > first + depth * app::warp_lanes) {
        for (std::uint32_t& each : from) each = index;
      } else {
        for (unsigned i = 0; i < depth; ++i) from[i] = next_source(w, first + i * app::warp_lanes, index, last);
      }

      // Every lane loads, the idle ones from position 0. With a condition on each load, ptxas 13.0 either waits for
      // each in turn or, if the arrays start as zeros, overwrites one column while it loads the next.
      bool real[depth];
      std::uint32_t columns[depth];
      double values[depth];
      for (unsigned i = 0; i < depth; ++i) {
        const std::uint32_t number = first + i * app::warp_lanes + w.thread_rank();
        const std::uint32_t position = number + sources_[from[i]].shift;
        real[i] = number < end && position != nowhere;
        columns[i] = b_.columns[real[i] ? position : 0];
        values[i] = b_.values[real[i] ? position : 0];
      }
      for (unsigned i = 0; i < depth; ++i) {
        if (real[i]) visit(columns[i], sources_[from[i]].factor * values[i]);
      }
    }
  }

  const std::int32_t* a_columns_;
  const double* a_values_;
  csr_view b_;
  std::uint32_t factors_;
  source* sources_;
  std::uint32_t staged_ = UINT32_MAX;  // the first factor in `sources_`; most rows are staged once for all visits
};

}  // namespace warploom::spgemm
