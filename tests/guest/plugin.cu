// A shared library that uses CUDA and Warploom, and shows nothing of either.
#include <numeric>

#include <warploom/warploom.cuh>

namespace plugin {

struct sum_lanes {
  using unit = unsigned;
  static constexpr bool portable = true;
  unsigned* sums;

  __host__ __device__ warploom::demand needs(unit) const { return {.shared_bytes = 64 * sizeof(unsigned), .warps = 2}; }

  __host__ __device__ void operator()(warploom::group& g, unit index) const {
    const auto lanes = g.shared<unsigned>(64);
    lanes[g.thread_rank()] = g.thread_rank();
    g.sync();
    warploom::atomic_add(sums + index, lanes[63 - g.thread_rank()]);
  }
};

__global__ void nothing() {}

}  // namespace plugin

/// Runs that many units, each of which adds up 0 to 63, and returns the total.
extern "C" __attribute__((visibility("default"))) unsigned run_units(warploom::backend where, unsigned units) {
  warploom::runtime<plugin::sum_lanes> rt{{.backend = where}};
  const auto sums = rt.make_buffer<unsigned>(units);
  rt.submit_n(plugin::sum_lanes{sums.data()}, units);
  const std::vector<unsigned> result = sums.to_host();
  return std::accumulate(result.begin(), result.end(), 0U);
}

/// Makes this library one that CUDA must unload at exit.
extern "C" __attribute__((visibility("default"))) bool run_kernel() {
  plugin::nothing<<<1, 1>>>();
  return cudaStreamSynchronize(nullptr) == cudaSuccess;
}
