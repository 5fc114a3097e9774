// The grids behind `runtime::launch`. Each is a channel of its own, which runs one batch a kernel.
#pragma once

#include "ring/channel.hpp"

namespace warploom::detail {

/// Guarded by the engine's mutex.
class launch_pool {
 public:
  /// `like` and `shapes` are the engine's, and must outlive the pool.
  launch_pool(platform& device, memory_cache& cache, const grid& like, const shape_policy& shapes)
      : device_{device}, cache_{cache}, grid_{like}, shapes_{shapes} {}

  /// Returns false, having done nothing, if the stream already has all the launches in flight that it may.
  bool launch(packed_batch& packed, const std::shared_ptr<batch_state>& state, u64 order, stream_handle stream);

  /// Adds the batch to the graph that `stream` is capturing, with a grid that belongs to that graph.
  void capture(packed_batch& packed, batch_state& state, std::shared_ptr<const plan_state> plan, stream_handle stream);

  /// Forgets graphs that no longer exist, or all of them. Drop the plans that it returns without holding the mutex.
  std::vector<std::shared_ptr<const plan_state>> forget_graphs(bool all);

  /// Whether every kernel launched outside a graph has left.
  bool finished();

  template <class Visit>
  void for_each_channel(Visit visit) {
    for (lane& each : lanes_) visit(*each.ring);
  }

  template <class Visit>
  void for_each_graph(Visit visit) {
    for (graph& each : graphs_) visit(*each.ring);
  }

 private:
  struct lane {
    std::unique_ptr<channel> ring;
    std::unique_ptr<launch_chain> chain;
    stream_handle stream;  ///< of its last launch
  };
  struct graph {
    std::shared_ptr<channel> ring;
    std::shared_ptr<const plan_state> plan;
    std::weak_ptr<void> alive;
  };

  grid next_grid();
  grid shaped_for(const packed_batch& packed, const channel& ring) const;
  lane& lane_for(stream_handle stream);

  platform& device_;
  memory_cache& cache_;
  grid grid_;
  memory_block ready_queue_;  ///< that all its grids share, if a task spawns
  const shape_policy& shapes_;
  u32 grids_ = 0;
  std::vector<lane> lanes_;
  std::vector<graph> graphs_;
};

}  // namespace warploom::detail
