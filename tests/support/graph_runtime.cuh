// A runtime for graphs beside all other work. Its workers are compiled once, in graph_runtime.cu.
#pragma once

#include "support/graph_tasks.cuh"
#include "support/spawning_tasks.cuh"

namespace warploom::test {

using graph_runtime = runtime<fold, spilling_fold, count, fan_out>;
graph_runtime make_graph_runtime(const options& settings, const detail::tuning& knobs = {});

/// `make_plan`, for any task of these that does not spawn.
template <class Task>
plan<Task> plan_graph(graph_runtime& rt, const Task& task, const std::vector<typename Task::unit>& units,
                      const std::vector<edge>& edges);

}  // namespace warploom::test
