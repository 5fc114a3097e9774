#include "ring/launches.hpp"

#include <algorithm>

#include "platform/pools.hpp"

namespace warploom::detail {

grid launch_pool::next_grid() {
  if (grid_.pool.node_words != 0 && grid_.ready == nullptr) ready_queue_ = allocate_ready_queue(cache_, grid_);
  grid gpu = grid_;
  gpu.id = ++grids_;
  gpu.solo = 1;
  return gpu;
}

grid launch_pool::shaped_for(const packed_batch& packed, const channel& ring) const {
  grid gpu = ring.layout();
  shapes_.apply(shapes_.best_for(packed.work), gpu);
  return gpu;
}

/// Launches on one stream follow each other anyway, so they can share a grid. Others need one that is idle.
launch_pool::lane& launch_pool::lane_for(stream_handle stream) {
  constexpr u32 slots = 256;
  auto found = std::ranges::find(lanes_, stream, &lane::stream);
  if (found == lanes_.end())
    found = std::ranges::find_if(lanes_, [](const lane& each) { return each.ring->oldest() == nullptr; });
  if (found != lanes_.end()) return *found;
  return lanes_.emplace_back(
      lane{std::make_unique<channel>(device_, cache_, next_grid(), slots, 0), device_.make_chain(), stream});
}

bool launch_pool::launch(packed_batch& packed, const std::shared_ptr<batch_state>& state, u64 order,
                         stream_handle stream) {
  lane& chosen = lane_for(stream);
  if (chosen.ring->full()) return false;
  chosen.stream = stream;
  chosen.ring->write(packed.batch);
  // It takes the next record without waiting for the doorbell.
  chosen.chain->launch(shaped_for(packed, *chosen.ring), stream);
  chosen.ring->publish(packed, state, order);
  return true;
}

void launch_pool::capture(packed_batch& packed, batch_state& state, std::shared_ptr<const plan_state> plan,
                          stream_handle stream) {
  // With one slot, every replay finds the same record.
  auto ring = std::make_shared<channel>(device_, cache_, next_grid(), 1, 0);
  ring->write(packed.batch);
  const auto token = std::make_shared<char>();
  graphs_.push_back({ring, std::move(plan), token});
  device_.capture(shaped_for(packed, *ring), stream, token);
  state.count = packed.batch.header.count;
  state.spawns = !packed.batch.header.has(batch_flag::self_contained);
  state.home = ring.get();
  state.captured = std::move(ring);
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

}  // namespace warploom::detail
