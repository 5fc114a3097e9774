#include "ring/launches.hpp"

#include <algorithm>

#include "ring/pools.hpp"

namespace warploom::detail {

grid launch_pool::next_grid() {
  const std::scoped_lock lock{making_};
  if (grid_.pool.node_words != 0 && grid_.ready == nullptr) ready_queue_ = allocate_ready_queue(cache_, grid_);
  grid gpu = grid_;
  gpu.id = ++grids_;
  gpu.solo = 1;
  return gpu;
}

/// Launches on one stream follow each other anyway, so they can share a grid. Others need one that is idle.
launch_pool::lane* launch_pool::find_lane(stream_handle stream, bool by_pieces) {
  const auto suits = [&](const lane& each) { return (each.chain == nullptr) == by_pieces; };
  const auto is_idle = [](lane& each) { return each.ring->retire(), !each.reserved && each.ring->oldest() == nullptr; };
  auto found = std::ranges::find_if(lanes_, [&](const lane& each) { return suits(each) && each.stream == stream; });
  if (found == lanes_.end())
    found = std::ranges::find_if(lanes_, [&](lane& each) { return suits(each) && is_idle(each); });
  if (found == lanes_.end()) return nullptr;
  if (found->ring->retiring_is_due()) found->ring->retire();
  return &*found;
}

launch_pool::lane launch_pool::make_lane(bool by_pieces) {
  constexpr u32 slots = 256;
  return {std::make_unique<channel>(device_, cache_, next_grid(), slots, 0),
          by_pieces ? nullptr : device_.make_chain()};
}

/// The worker takes the next record without waiting for the doorbell.
void launch_pool::launch(const lane& reserved, const stream_kernel& kernel) const {
  kernel.by_pieces ? device_.launch_pieces(kernel, reserved.stream) : reserved.chain->launch(kernel, reserved.stream);
}

launch_pool::graph launch_pool::capture(packed_batch& packed, const launch_plan& kernels, batch_state& state,
                                        stream_handle stream) {
  auto ring = std::make_shared<channel>(device_, cache_, next_grid(), graph_slots, 0);
  ring->write(packed.batch);
  std::vector<stream_kernel> nodes;
  nodes.reserve(kernels.kernels());
  for (u32 index = 0; index < kernels.kernels(); ++index) nodes.push_back(kernels.kernel(index, ring->layout(), 0));
  const auto token = std::make_shared<char>();
  device_.capture(nodes, stream, token);
  state.describe(*ring, packed);
  state.captured = ring;
  return {.ring = std::move(ring), .scratch = std::move(packed.scratch), .alive = token};
}

std::vector<std::shared_ptr<const plan_state>> launch_pool::forget_graphs(bool all) {
  std::vector<std::shared_ptr<const plan_state>> plans;
  std::erase_if(graphs_, [&](const graph& each) {
    const bool gone = all || each.alive.expired();
    if (gone) plans.push_back(each.plan);
    return gone;
  });
  return plans;
}

bool launch_pool::finished() {
  return std::ranges::all_of(lanes_, [](const lane& each) { return each.chain == nullptr || each.chain->finished(); });
}

bool launch_pool::is_idle() const {
  return std::ranges::all_of(lanes_, [](const lane& each) { return each.ring->oldest() == nullptr; });
}

void launch_pool::close() {
  for (lane& each : lanes_) each.ring->close();
  ready_queue_ = {};
}

}  // namespace warploom::detail
