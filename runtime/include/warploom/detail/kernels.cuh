// The kernels that serve a list of tasks, and what the engine must know of them.
#pragma once

#include <algorithm>

#include <warploom/device/piece_worker.cuh>
#include <warploom/device/worker.cuh>
#include <warploom/host/platform.hpp>

namespace warploom::detail {

/// Each of `Tasks` is `scheduled`.
template <class... Tasks>
class kernels {
 public:
  template <class Task>
  static constexpr bool spawns = spawning_task<Task, Tasks...>;

  /// Inlined, so that the kernels and the engine come from one shared library: only its CUDA runtime knows them.
  [[gnu::always_inline]] static kernel compile() {
    kernel code{.on_gpu = reinterpret_cast<const void*>(&worker<Tasks...>),
                .gauges = {gauge_of<Tasks>()...},
                .by_pieces = {piece_kernel_of<Tasks>()...},
                .block_warps = block_threads<Tasks...> / warp_size,
                .max_warps = widest_unit<Tasks...>(),
                .task_bytes = std::max({u32{sizeof(Tasks)}...}),
                .unit_bytes = std::max({u32{sizeof(typename Tasks::unit)}...}),
                .spawns = (spawns<Tasks> || ...),
                .spills = (spilling_task<Tasks> || ...)};
    if constexpr ((may_be_light<Tasks>() || ...))
      code.dense_on_gpu = reinterpret_cast<const void*>(&dense_worker<Tasks...>);
    if constexpr ((portable_task<Tasks> || ...)) {
      code.on_cpu = cpu_worker<Tasks...>;
      code.on_divergence = report_divergence;
    }
    return code;
  }

  [[gnu::always_inline]] static graph_kernel compile_for_graphs() {
    graph_kernel code{.on_gpu = reinterpret_cast<const void*>(&graph_worker<Tasks...>)};
    if constexpr ((portable_task<Tasks> || ...)) code.on_cpu = cpu_graph_worker<Tasks...>;
    return code;
  }

 private:
  /// A task with `max_warps` has asked for more registers, not for more warps.
  template <class Task>
  static constexpr bool may_be_light() {
    return !spawns<Task> && widest_unit<Tasks...>() == most_warps;
  }

  template <class Task>
  [[gnu::always_inline]] static const void* gauge_of() {
    if constexpr (may_be_light<Task>()) return reinterpret_cast<const void*>(&gauge<Task>);
    return nullptr;
  }

  template <class Task, u32 Blocks>
  [[gnu::always_inline]] static std::array<const void*, 2> piece_workers() {
    constexpr u32 threads = block_threads<Tasks...>;
    return {reinterpret_cast<const void*>(&piece_worker<Task, false, threads, Blocks>),
            reinterpret_cast<const void*>(&piece_worker<Task, true, threads, Blocks>)};
  }

  template <class Task>
  [[gnu::always_inline]] static piece_kernel piece_kernel_of() {
    piece_kernel code;
    if constexpr (!spawns<Task>) code.on_gpu[0] = piece_workers<Task, 1>();
    if constexpr (may_be_light<Task>()) code.on_gpu[1] = piece_workers<Task, 2>();
    if constexpr (!spawns<Task> && portable_task<Task>) code.on_cpu = cpu_piece_worker<Task>;
    return code;
  }
};

}  // namespace warploom::detail
