#include <warploom/warploom.cuh>

#include "bench/collectives/rounds.hpp"

namespace warploom::bench {
namespace {

template <class T, collective Kind>
struct group_rounds {
  using unit = std::uint32_t;
  std::uint32_t warps;
  std::uint32_t* sums;

  __host__ __device__ demand needs(unit) const { return {.warps = warps}; }

  __device__ void operator()(group& g, unit index) const {
    constexpr cuda::std::plus<> plus;
    const auto rank = static_cast<T>(g.thread_rank());
    auto result = static_cast<T>(index % 16);
#pragma unroll 2
    for (std::uint32_t round = 0; round < collective_rounds; ++round) {
      const T value = next_operand(result, rank);
      if constexpr (Kind == collective::reduce) result = g.reduce(value, plus);
      if constexpr (Kind == collective::inclusive_scan) result = g.inclusive_scan(value, plus);
      if constexpr (Kind == collective::exclusive_scan) result = g.exclusive_scan(value, plus);
    }
    if (g.thread_rank() == g.size() - 1) sums[index] += static_cast<std::uint32_t>(result);
  }
};

template <class... Tasks>
struct runner {
  static runtime_handle make() { return runtime_handle{runtime<Tasks...>{}}; }

  template <collective Kind>
  static batch submit(runtime_handle& handle, const collective_work& work) {
    runtime<Tasks...>& rt = handle.as<Tasks...>();
    const submit_options how{.wait_for_stream = false};
    if (work.is_float) return rt.submit_n(group_rounds<float, Kind>{work.warps, work.sums}, work.units, how);
    return rt.submit_n(group_rounds<int, Kind>{work.warps, work.sums}, work.units, how);
  }
};

template <collective... Kinds>
using runner_of = runner<group_rounds<int, Kinds>..., group_rounds<float, Kinds>...>;

using all_kinds = runner_of<collective::reduce, collective::inclusive_scan, collective::exclusive_scan>;

}  // namespace

runtime_handle make_collective_runtime() { return all_kinds::make(); }

batch submit_collectives(runtime_handle& handle, const collective_work& work) {
  if (work.kind == collective::reduce) return all_kinds::submit<collective::reduce>(handle, work);
  if (work.kind == collective::inclusive_scan) return all_kinds::submit<collective::inclusive_scan>(handle, work);
  return all_kinds::submit<collective::exclusive_scan>(handle, work);
}

}  // namespace warploom::bench
