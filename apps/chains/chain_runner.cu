#include "chains/chain_runner.hpp"

#include <warploom/warploom.cuh>

#include "chains/stages.cuh"
#include "common/runtime_support.hpp"

namespace warploom::chains {

struct last_task {
  using unit = std::uint32_t;
  static constexpr bool portable = true;
  chain_arrays arrays;

  __host__ __device__ demand needs(unit /*chain*/) const { return {}; }
  __host__ __device__ void operator()(group& g, unit chain) const {
    warp lanes = g.warp();
    last_stage(lanes, arrays.slopes_of(chain), arrays.results[chain]);
  }
};

/// The statistics travel in the task, which a chain's middle units share.
struct middle_task {
  using unit = std::uint32_t;
  static constexpr bool portable = true;
  statistics fit;
  float* slopes;
  std::uint32_t chain;

  __host__ __device__ demand needs(unit /*replicate*/) const { return {}; }
  __host__ __device__ void operator()(group& g, unit replicate) const {
    warp lanes = g.warp();
    middle_stage(lanes, fit, chain, replicate, slopes);
  }
};

struct first_task {
  using unit = std::uint32_t;
  static constexpr bool portable = true;
  chain_arrays arrays;

  __host__ __device__ demand needs(unit /*chain*/) const { return {}; }
  __host__ __device__ void operator()(group& g, unit chain, auto& next) const {
    warp lanes = g.warp();
    const statistics fit = first_stage(lanes, arrays, chain);
    if (!fit.related()) return;
    next.spawn_n(middle_task{fit, arrays.slopes_of(chain), chain}, replicates, last_task{arrays}, chain);
  }
};

chain_runner::chain_runner(backend where, std::span<const float> tiles)
    : runtime_owner(runtime<first_task, middle_task, last_task>({.backend = where})),
      tiles_(handle().make_buffer(tiles)),
      slopes_(handle().make_buffer<float>(tiles.size() / chain_floats * replicates)),
      results_(handle().make_buffer<chain_result>(tiles.size() / chain_floats)) {}

batch chain_runner::start() {
  auto& rt = handle().as<first_task, middle_task, last_task>();
  const chain_arrays arrays{tiles_.data(), slopes_.data(), results_.data()};
  return rt.submit_n(first_task{arrays}, results_.size(), app::at_once());
}

}  // namespace warploom::chains
