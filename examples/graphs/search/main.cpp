// Searches a graph on the device, and checks the result against a serial search.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <random>

#include "common/runtime_support.hpp"
#include "io/matrix_market.hpp"
#include "search/search.hpp"

namespace search {
namespace {

namespace io = warploom::io;

/// A few vertices have most of the edges.
io::coordinate_matrix generate_graph(std::int32_t vertices) {
  std::mt19937 random{1};
  std::uniform_real_distribution<> fraction;
  io::coordinate_matrix graph{vertices, vertices, {}};
  for (std::int32_t to = 0; to < vertices; ++to) {
    for (const double skew : {1, 2, 4}) {
      graph.entries.push_back({static_cast<std::int32_t>(std::pow(fraction(random), skew) * vertices), to, 1});
    }
  }
  return graph;
}

std::vector<std::int32_t> search_serially(const io::csr_matrix& graph, std::int32_t source) {
  std::vector<std::int32_t> depths(graph.rows, unreached);
  depths[source] = 0;
  std::vector<std::int32_t> queue{source};
  for (std::size_t place = 0; place < queue.size(); ++place) {
    const std::int32_t from = queue[place];
    for (std::int32_t edge = graph.row_offsets[from]; edge < graph.row_offsets[from + 1]; ++edge) {
      const std::int32_t to = graph.column_indices[edge];
      if (depths[to] != unreached) continue;
      depths[to] = depths[from] + 1;
      queue.push_back(to);
    }
  }
  return depths;
}

void run(const std::string& path, std::int32_t source) {
  const warploom::backend where = warploom::app::choose_backend({});
  const std::int32_t generated = where == warploom::backend::cuda ? 1'000'000 : 5000;
  const io::csr_matrix graph = io::to_csr(path.empty() ? generate_graph(generated) : io::read_matrix_market(path));
  if (graph.rows != graph.columns) throw std::runtime_error("a graph needs a square matrix");
  if (source > graph.rows) {
    throw warploom::app::usage_error("--source must be one of the graph's " + std::to_string(graph.rows) + " vertices");
  }

  const std::vector<std::int32_t> depths = find_depths(where, graph, source - 1);
  if (depths != search_serially(graph, source - 1)) throw std::runtime_error("the depths differ from the serial ones");
  std::cout << "Reached " << graph.rows - std::ranges::count(depths, unreached) << " of " << graph.rows
            << " vertices, in " << std::ranges::max(depths) + 1 << " levels, as the serial code does\n";
}

}  // namespace
}  // namespace search

int main(int argc, char** argv) {
  std::string path;
  int source = 1;
  warploom::app::command_line line("example_search", "A breadth-first search, by units that spawn each other.");
  line.option("graph", path, "A Matrix Market file, with an edge from each entry's row to its column");
  line.option("--source", source, "The vertex to start from, counted from 1", 1, 2e9);
  return line.run(argc, argv, [&] { search::run(path, source); });
}
