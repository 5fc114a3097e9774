// Prefix sums over a group of any width.
#pragma once

#include <warploom/warploom.cuh>

#include <cuda/std/functional>

#include <cstddef>
#include <cstdint>

#include "common/device_math.cuh"

namespace warploom::spgemm {

/// The consecutive items that one thread takes when a group scans `count` of them.
struct thread_range {
  std::uint32_t first;
  std::uint32_t end;

  __host__ __device__ thread_range(const group& g, std::uint32_t count) {
    // An odd length keeps the lanes of a warp in different banks.
    const std::uint32_t length = ((count + g.num_threads() - 1) / g.num_threads()) | 1;
    first = app::smaller(g.thread_rank() * length, count);
    end = app::smaller(first + length, count);
  }
};

template <class T>
class group_scan {
 public:
  struct sums {
    T before;  ///< over the threads of lower rank
    T total;
  };

  static constexpr std::size_t bytes = app::warp_lanes * sizeof(T);

  __host__ __device__ explicit group_scan(group& g) : warp_totals_(g.shared<T>(app::warp_lanes).data()) {}

  /// Collective. The group must sync between two calls.
  __host__ __device__ sums operator()(group& g, T value) const {
    constexpr cuda::std::plus<> plus;
    warp w = g.warp();
    const T before = w.exclusive_scan(value, plus);
    const T warp_total = w.shfl(before + value, app::warp_lanes - 1);
    if (g.num_warps() == 1) return {before, warp_total};

    if (w.thread_rank() == 0) warp_totals_[g.warp_rank()] = warp_total;
    g.sync();
    const T theirs = w.thread_rank() < g.num_warps() ? warp_totals_[w.thread_rank()] : 0;
    return {before + w.reduce(w.thread_rank() < g.warp_rank() ? theirs : 0, plus), w.reduce(theirs, plus)};
  }

 private:
  T* warp_totals_;
};

}  // namespace warploom::spgemm
