// A sparse triangular solve as a graph of units. On a GPU it is timed beside three other ways.
#include <iostream>

#include "common/cuda_resources.hpp"
#include "common/runtime_support.hpp"
#include "io/matrix_market.hpp"
#include "solve/solvers.hpp"

namespace solve {
namespace {

namespace app = warploom::app;

void run(const std::string& path) {
  const warploom::backend where = app::choose_backend({});
  const bool on_gpu = where == warploom::backend::cuda;
  const triangular_system problem =
      make_system(path.empty() ? grid_matrix(on_gpu ? 300 : 30) : warploom::io::read_matrix_market(path));
  if (!problem.is_as_given) {
    std::cerr << "The matrix is not lower triangular with a full diagonal. Taking what lies below the diagonal, and a "
                 "diagonal that outweighs it\n";
  }
  const std::vector<double> expected = solve_serially(problem);

  warploom::runtime_handle rt = make_runtime(where);
  app::announce_backend(rt.info());
  const auto columns = rt.make_buffer(problem.lower.column_indices);
  const auto values = rt.make_buffer(problem.lower.values);
  const auto right_side = rt.make_buffer(problem.right_side);
  const auto solution = rt.make_buffer<double>(expected.size());
  const system_arrays arrays{columns.data(), values.data(), right_side.data(), solution.data()};
  const auto is_right = [&] { return agree(solution.to_host(), expected); };

  const solver as_graph = solve_as_graph(rt, problem.lower, arrays);
  as_graph();
  if (!is_right()) throw std::runtime_error("the solution differs from the serial one");
  const std::string title = std::to_string(expected.size()) + " rows and " + std::to_string(values.size()) + " entries";
  std::cout << "Solved " << title << ", as the serial code does\n";
  if (!on_gpu) return;

  // A solution that is left from the run before would hide a row that did not wait.
  const app::timing_options runs{.prepare = [&] {
    rt.park();
    WARPLOOM_APP_CUDA(cudaMemset(solution.data(), 0xff, solution.size() * sizeof(double)));
    WARPLOOM_APP_CUDA(cudaStreamSynchronize(nullptr));
  }};
  app::comparison table(title + ", analysed beforehand");
  table.time("warploom", {as_graph, is_right}, runs);
  rt.park();
  table.time("a kernel a level, in a graph", {solve_by_levels(problem.lower, arrays), is_right}, runs);
  table.time("a spinning kernel", {solve_by_spinning(problem.lower, arrays), is_right}, runs);
  table.time("cuSPARSE", {solve_with_cusparse(problem.lower, arrays), is_right}, runs);
  table.report(std::cout);
}

}  // namespace
}  // namespace solve

int main(int argc, char** argv) {
  std::string path;
  warploom::app::command_line line("example_solve", "Solves a sparse triangular system, as a graph of units.");
  line.option("matrix", path, "A Matrix Market file; without one, a grid's matrix is generated");
  return line.run(argc, argv, [&] { solve::run(path); });
}
