#include <algorithm>
#include <numeric>
#include <random>
#include <stdexcept>

#include <warploom/warploom.hpp>

#include "common/command_line.hpp"
#include "common/cuda_resources.hpp"
#include "io/matrix_market.hpp"
#include "triangles/port.hpp"

namespace ports::triangles {
namespace {

namespace io = warploom::io;

/// A vertex with more lookups is split, since it would outlast all others. This suits the launches best.
constexpr std::uint32_t most_work = 4000;

/// The degrees follow a power law.
io::coordinate_matrix generated_graph() {
  constexpr int vertices = 30'000;
  std::mt19937 random{1};
  const auto draw = [&] {
    return static_cast<int>(std::pow(std::uniform_real_distribution{}(random), 2.0) * vertices);
  };
  io::coordinate_matrix graph{vertices, vertices, {}};
  std::generate_n(std::back_inserter(graph.entries), 250'000, [&] { return io::matrix_entry{draw(), draw(), 1}; });
  return graph;
}

/// Drops loops, directions and repeats, and lists each edge at its end of the higher degree.
io::csr_matrix orient(io::coordinate_matrix graph) {
  if (graph.rows != graph.columns) throw std::runtime_error("the matrix is not square, so it is no graph");
  std::erase_if(graph.entries, [](const io::matrix_entry& edge) { return edge.row == edge.column; });
  std::vector<int> degrees(graph.rows);
  for (const io::matrix_entry& edge : graph.entries) ++degrees[edge.row], ++degrees[edge.column];
  for (io::matrix_entry& edge : graph.entries) {
    if (std::pair{degrees[edge.row], edge.row} < std::pair{degrees[edge.column], edge.column})
      std::swap(edge.row, edge.column);
  }
  return io::to_csr(graph);
}

void run(const std::string& path) {
  const io::csr_matrix graph = orient(path.empty() ? generated_graph() : io::read_matrix_market(path));
  const std::vector<std::uint32_t> offsets(graph.row_offsets.begin(), graph.row_offsets.end());
  const std::vector<std::uint32_t> neighbours(graph.column_indices.begin(), graph.column_indices.end());
  const auto list_of = [&](std::uint32_t id) {
    return std::span(neighbours).subspan(offsets[id], offsets[id + 1] - offsets[id]);
  };

  std::vector<row> rows;
  std::vector<std::uint32_t> expected;
  for (std::uint32_t vertex = 0; vertex + 1 < offsets.size(); ++vertex) {
    const std::span list = list_of(vertex);
    if (list.size() > 4096)
      throw std::runtime_error("a vertex has over 4096 neighbours of lower degree, too many for a block");
    if (list.size() < 2) continue;
    std::uint32_t work = 0;
    for (const std::uint32_t other : list) work += 8 + list_of(other).size();
    const auto parts = static_cast<std::uint16_t>(work / most_work + 1);
    for (std::uint16_t part = 0; part < parts; ++part) {
      rows.push_back({static_cast<std::uint32_t>(rows.size()), offsets[vertex], static_cast<std::uint32_t>(list.size()),
                      work / parts, part, parts});
      std::uint32_t& found = expected.emplace_back();
      for (std::size_t at = part; at < list.size(); at += parts) {
        for (const std::uint32_t third : list_of(list[at])) found += std::ranges::binary_search(list, third);
      }
    }
  }
  if (rows.empty())
    throw std::runtime_error("no vertex has two neighbours of lower degree, so there is nothing to count");

  const warploom::app::device_array<std::uint32_t> offsets_there(offsets);
  const warploom::app::device_array<std::uint32_t> neighbours_there(neighbours);
  warploom::app::device_array<std::uint32_t> counts(expected.size());
  const arguments on{offsets_there.data(), neighbours_there.data(), counts.data()};
  hold({.title = std::to_string(std::reduce(expected.begin(), expected.end(), 0ULL)) + " triangles among " +
                 std::to_string(neighbours.size()) + " edges",
        .rows = rows,
        .most_threads = 1024,
        .launch = std::bind_front(launch, on),
        .plan = std::bind_front(plan, on),
        .clear = [&] { counts.fill_bytes(0xff); },
        .is_right = [&] { return counts.to_host() == expected; }});
}

}  // namespace
}  // namespace ports::triangles

int main(int argc, char** argv) {
  if (!warploom::gpu_available()) return ports::skip_without_gpu();
  std::string path;
  warploom::app::command_line line("port_triangles", "Counts a graph's triangles, by launches and as units.");
  line.option("graph", path, "A Matrix Market file; without one, a graph is generated");
  return line.run(argc, argv, [&] { ports::triangles::run(path); });
}
