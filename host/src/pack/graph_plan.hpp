// Laying a graph out for the device.
#pragma once

#include <warploom/host/engine.hpp>

namespace warploom::detail {

/// Checks the edges, measures the units, and uploads both. There is at least one edge.
std::shared_ptr<const plan_state> build_graph(engine& owner, const task_bytes& task, const host_units& units,
                                              std::span<const edge> edges);

}  // namespace warploom::detail
