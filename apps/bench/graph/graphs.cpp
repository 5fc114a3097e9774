#include "bench/graph/graphs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace warploom::bench {
namespace {

/// Each unit's predecessors, which all come before it.
std::vector<std::vector<std::uint32_t>> list_predecessors(graph_shape shape, std::uint32_t units, std::uint64_t seed) {
  const auto side = static_cast<std::uint32_t>(std::sqrt(units));
  constexpr std::uint32_t farthest_parent = 800;
  std::mt19937_64 random(seed);
  const auto below = [&](std::uint32_t end) { return static_cast<std::uint32_t>(random() % end); };
  std::vector<std::vector<std::uint32_t>> before(units);
  for (std::uint32_t unit = 0; unit < units; ++unit) {
    if (shape == graph_shape::wavefront) {
      if (unit % side != 0) before[unit].push_back(unit - 1);
      if (unit >= side) before[unit].push_back(unit - side);
    } else if (shape == graph_shape::layers && unit >= side) {
      const std::uint32_t layer = unit - unit % side - side;
      before[unit] = {layer + below(side), layer + below(side)};
    } else if (shape == graph_shape::tree && unit + 1 < units) {
      before[unit + 1 + below(std::min(farthest_parent, units - 1 - unit))].push_back(unit);
    }
  }
  return before;
}

}  // namespace

row_graph make_row_graph(graph_shape shape, std::vector<row> rows, std::uint64_t seed) {
  const auto units = static_cast<std::uint32_t>(rows.size());
  const std::vector<std::vector<std::uint32_t>> before = list_predecessors(shape, units, seed);
  std::vector<std::uint32_t> level(units);
  for (std::uint32_t unit = 0; unit < units; ++unit) {
    for (const std::uint32_t earlier : before[unit]) level[unit] = std::max(level[unit], level[earlier] + 1);
  }
  std::vector<std::uint32_t> order(units);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t unit) { return level[unit]; });

  row_graph graph{.rows = std::move(rows), .before_starts = {0}};
  std::vector<std::uint32_t> place(units);
  for (std::uint32_t at = 0; at < units; ++at) {
    const std::uint32_t unit = order[at];
    place[unit] = at;
    if (level[unit] == graph.level_starts.size()) graph.level_starts.push_back(at);
    for (const std::uint32_t earlier : before[unit]) graph.before.push_back(place[earlier]);
    graph.before_starts.push_back(static_cast<std::uint32_t>(graph.before.size()));
  }
  graph.level_starts.push_back(units);
  return graph;
}

std::vector<edge> edges_of(const row_graph& graph) {
  std::vector<edge> edges;
  edges.reserve(graph.before.size());
  for (std::uint32_t unit = 0; unit < graph.rows.size(); ++unit) {
    for (std::uint32_t at = graph.before_starts[unit]; at < graph.before_starts[unit + 1]; ++at) {
      edges.push_back({graph.before[at], unit});
    }
  }
  return edges;
}

}  // namespace warploom::bench
