#include "chains/chain_runner.hpp"

#include <warploom/warploom.cuh>

#include "chains/stages.cuh"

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

struct chain_runner::state {
  state(backend where, std::span<const float> host_tiles)
      : rt({.backend = where}),
        tiles(rt.make_buffer(host_tiles)),
        slopes(rt.make_buffer<float>(host_tiles.size() / chain_floats * replicates)),
        results(rt.make_buffer<chain_result>(host_tiles.size() / chain_floats)) {}

  runtime<first_task, middle_task, last_task> rt;
  buffer<float> tiles;
  buffer<float> slopes;
  buffer<chain_result> results;
};

chain_runner::chain_runner(backend where, std::span<const float> tiles)
    : state_(std::make_unique<state>(where, tiles)) {}

chain_runner::~chain_runner() = default;

batch chain_runner::start() {
  const chain_arrays arrays{state_->tiles.data(), state_->slopes.data(), state_->results.data()};
  return state_->rt.submit_n(first_task{arrays}, state_->results.size(), {.wait_for_stream = false});
}

std::vector<chain_result> chain_runner::results() { return state_->results.to_host(); }

runtime_info chain_runner::info() const { return state_->rt.info(); }

void chain_runner::park() { state_->rt.park(); }

}  // namespace warploom::chains
