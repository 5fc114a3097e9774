// The grids behind `runtime::launch`. Each is a channel of its own, which runs one batch a kernel.
#pragma once

#include <deque>

#include "ring/channel.hpp"

namespace warploom::detail {

/// The engine's mutex guards it, except where a member says otherwise. Those are the ones that call the driver.
class launch_pool {
 public:
  /// A grid that serves one stream at a time.
  struct lane {
    std::unique_ptr<channel> ring;
    std::unique_ptr<launch_chain> chain;
    stream_handle stream = nullptr;  ///< of its last launch
    bool reserved = false;           ///< a thread is launching its next record
  };
  /// A grid that belongs to a captured launch.
  struct graph {
    std::shared_ptr<channel> ring;
    std::shared_ptr<const plan_state> plan;
    std::weak_ptr<void> alive;
  };

  /// `like` and `shapes` are the engine's, and must outlive the pool.
  launch_pool(platform& device, memory_cache& cache, const grid& like, const shape_policy& shapes)
      : device_{device}, cache_{cache}, grid_{like}, shapes_{shapes} {}

  /// The lane for a stream, or null if it needs a new one. It may be reserved, or its ring full.
  lane* find_lane(stream_handle stream);
  /// Call it without the lock.
  lane make_lane();
  void add(lane made) { lanes_.push_back(std::move(made)); }

  /// Launches the record that the caller has written to the lane that it has reserved. Call it without the lock.
  void launch(const lane& reserved, const packed_batch& packed) const;

  /// Adds the batch to the graph that `stream` is capturing. Call it without the lock.
  graph capture(packed_batch& packed, batch_state& state, std::shared_ptr<const plan_state> plan, stream_handle stream);
  void add(graph made) { graphs_.push_back(std::move(made)); }

  /// Forgets graphs that no longer exist, or all of them. Drop the plans that it returns without holding the mutex.
  std::vector<std::shared_ptr<const plan_state>> forget_graphs(bool all);

  /// Whether every kernel launched outside a graph has left. No thread may be launching, and it needs no lock.
  bool finished();

  /// Gives back the device memory. Nothing may run here afterwards.
  void close();

  template <class Visit>
  void for_each_channel(Visit visit) {
    for (lane& each : lanes_) visit(*each.ring);
  }

  template <class Visit>
  void for_each_graph(Visit visit) {
    for (graph& each : graphs_) visit(*each.ring);
  }

 private:
  grid next_grid();
  grid shaped_for(const packed_batch& packed, const channel& ring) const;

  platform& device_;
  memory_cache& cache_;
  std::mutex making_;  ///< guards the next three
  grid grid_;
  memory_block ready_queue_;  ///< that all its grids share, if a task spawns
  u32 grids_ = 0;
  const shape_policy& shapes_;
  std::deque<lane> lanes_;  ///< which do not move
  std::vector<graph> graphs_;
};

}  // namespace warploom::detail
