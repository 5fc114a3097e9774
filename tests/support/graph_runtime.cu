#include "support/graph_runtime.cuh"

namespace warploom::test {

graph_runtime make_graph_runtime(const options& settings, const detail::tuning& knobs) { return {settings, knobs}; }

template <class Task>
plan<Task> plan_graph(graph_runtime& rt, const Task& task, const std::vector<typename Task::unit>& units,
                      const std::vector<edge>& edges) {
  return rt.make_plan(task, units, edges);
}

template plan<fold> plan_graph(graph_runtime&, const fold&, const std::vector<probe_unit>&, const std::vector<edge>&);
template plan<spilling_fold> plan_graph(graph_runtime&, const spilling_fold&, const std::vector<probe_unit>&,
                                        const std::vector<edge>&);
template plan<count> plan_graph(graph_runtime&, const count&, const std::vector<u32>&, const std::vector<edge>&);

}  // namespace warploom::test
