// The grids behind `runtime::launch`. Each is a channel of its own, which runs one batch at a time.
#pragma once

#include <deque>

#include "pack/launch_plan.hpp"
#include "ring/channel.hpp"

namespace warploom::detail {

/// The engine's mutex guards it, except where a member says otherwise. Those are the ones that call the driver.
class launch_pool {
 public:
  /// A grid that serves one stream at a time.
  struct lane {
    std::unique_ptr<channel> ring;
    std::unique_ptr<launch_chain> chain;  ///< null if its launches go by pieces
    stream_handle stream = nullptr;       ///< of its last launch
    bool reserved = false;                ///< a thread is launching its next record
  };
  /// A grid that belongs to a captured launch.
  struct graph {
    std::shared_ptr<channel> ring;
    std::shared_ptr<const plan_state> plan;
    memory_block scratch;
    std::weak_ptr<void> alive;
  };

  launch_pool(platform& device, memory_cache& cache, const grid& like) : device_{device}, cache_{cache}, grid_{like} {}

  /// The lane for a stream, or null if it needs a new one. It may be reserved, or its ring full.
  lane* find_lane(stream_handle stream, bool by_pieces);
  /// Call it without the lock.
  lane make_lane(bool by_pieces);
  void add(lane made) { lanes_.push_back(std::move(made)); }

  /// Launches a kernel for the record that the caller has written to the lane that it has reserved. Call it without the
  /// lock.
  void launch(const lane& reserved, const stream_kernel& kernel) const;

  /// Adds the batch to the graph that `stream` is capturing. Call it without the lock.
  graph capture(packed_batch& packed, const launch_plan& kernels, batch_state& state, stream_handle stream);
  void add(graph made) { graphs_.push_back(std::move(made)); }

  /// Forgets graphs that no longer exist, or all of them. Drop the plans that it returns without holding the mutex.
  std::vector<std::shared_ptr<const plan_state>> forget_graphs(bool all);

  /// Whether every worker launched outside a graph has left. No thread may be launching, and it needs no lock.
  bool finished();
  /// Whether no batch is in flight that was launched outside a graph.
  bool is_idle() const;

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

  platform& device_;
  memory_cache& cache_;
  std::mutex making_;  ///< guards the next three
  grid grid_;
  memory_block ready_queue_;  ///< that all its grids share, if a task spawns
  u32 grids_ = 0;
  std::deque<lane> lanes_;  ///< which do not move
  std::vector<graph> graphs_;
};

}  // namespace warploom::detail
