// The ways to run a graph. Each returns a function that runs it once and waits.
#pragma once

#include <functional>
#include <span>

#include <warploom/warploom.hpp>

#include "bench/graph/graphs.hpp"

namespace warploom::bench {

/// Takes the run's number.
using graph_runner = std::function<void(std::uint32_t run)>;

runtime_handle make_graph_runtime();

/// A plan with edges and `auto_warps`.
graph_runner replay_graph_plan(runtime_handle& handle, std::span<const row> rows, std::span<const edge> edges,
                               graph_arrays arrays);

/// A CUDA graph with a kernel for each level, which has as much shared memory as its largest row.
graph_runner launch_levels(const row_graph& graph, graph_arrays arrays, std::uint32_t threads);

/// One kernel, whose blocks take the units in order and spin until those before them have set their flags.
graph_runner launch_spinning(const row_graph& graph, graph_arrays arrays, std::uint32_t threads);

}  // namespace warploom::bench
