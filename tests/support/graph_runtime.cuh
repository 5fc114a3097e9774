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

/// A graph that is ready to replay.
template <class Task = fold>
struct planned_graph {
  planned_graph(graph_runtime& rt, test_graph made)
      : graph{std::move(made)}, rows{rt, graph}, whole{plan_graph(rt, Task{}, graph.units, graph.edges)} {}

  Task task(const buffer<u32>& values, u32 salt = 0) const { return rows.task<Task>(values, salt); }

  test_graph graph;
  graph_on_device rows;
  plan<Task> whole;
};

}  // namespace warploom::test
