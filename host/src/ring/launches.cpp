#include "ring/launches.hpp"

#include <algorithm>

#include "platform/pools.hpp"

namespace warploom::detail {

grid launch_pool::next_grid() {
  const std::scoped_lock lock{making_};
  if (grid_.pool.node_words != 0 && grid_.ready == nullptr) ready_queue_ = allocate_ready_queue(cache_, grid_);
  grid gpu = grid_;
  gpu.id = ++grids_;
  gpu.solo = 1;
  return gpu;
}

grid launch_pool::shaped_for(const packed_batch& packed, const channel& ring) const {
  grid gpu = ring.layout();
  gpu.launch = packed.batch.header.launch;
  shapes_.apply(shapes_.best_for(packed.work), gpu);
  return gpu;
}

/// Launches on one stream follow each other anyway, so they can share a grid. Others need one that is idle.
launch_pool::lane* launch_pool::find_lane(stream_handle stream) {
  const auto is_idle = [](const lane& each) { return !each.reserved && each.ring->oldest() == nullptr; };
  auto found = std::ranges::find(lanes_, stream, &lane::stream);
  if (found == lanes_.end()) found = std::ranges::find_if(lanes_, is_idle);
  return found != lanes_.end() ? &*found : nullptr;
}

launch_pool::lane launch_pool::make_lane() {
  constexpr u32 slots = 256;
  return {std::make_unique<channel>(device_, cache_, next_grid(), slots, 0), device_.make_chain()};
}

/// The kernel takes the next record without waiting for the doorbell.
void launch_pool::launch(const lane& reserved, const packed_batch& packed) const {
  reserved.chain->launch(shaped_for(packed, *reserved.ring), reserved.stream);
}

launch_pool::graph launch_pool::capture(packed_batch& packed, batch_state& state,
                                        std::shared_ptr<const plan_state> plan, stream_handle stream) {
  auto ring = std::make_shared<channel>(device_, cache_, next_grid(), graph_slots, 0);
  ring->write(packed.batch);
  const auto token = std::make_shared<char>();
  device_.capture(shaped_for(packed, *ring), stream, token);
  state.describe(*ring, packed.batch.header);
  state.captured = ring;
  return {std::move(ring), std::move(plan), token};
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
  return std::ranges::all_of(lanes_, [](const lane& each) { return each.chain->finished(); });
}

void launch_pool::close() {
  for (lane& each : lanes_) each.ring->close();
  ready_queue_ = {};
}

}  // namespace warploom::detail
