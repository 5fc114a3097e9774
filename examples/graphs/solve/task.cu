#include <warploom/warploom.cuh>

#include "solve/row.cuh"
#include "solve/solvers.hpp"

namespace solve {

struct substitute {
  using unit = matrix_row;
  static constexpr bool portable = true;

  system_arrays arrays;

  __host__ __device__ warploom::demand needs(matrix_row /*row*/) const { return {}; }
  __host__ __device__ void operator()(warploom::group& g, matrix_row row) const {
    solve_row(g.warp(), arrays, row, no_wait{});
  }
};

warploom::runtime_handle make_runtime(warploom::backend where) {
  return warploom::runtime_handle(warploom::runtime<substitute>({.backend = where}));
}

solver solve_as_graph(warploom::runtime_handle& handle, const warploom::io::csr_matrix& lower, system_arrays arrays) {
  const std::vector<matrix_row> rows = list_rows(lower);
  std::vector<warploom::edge> edges;
  for (const matrix_row row : rows) {
    for (std::int32_t at = row.first; at < row.diagonal; ++at) edges.push_back({lower.column_indices[at], row.index});
  }
  auto& rt = handle.as<substitute>();
  const substitute task{arrays};
  return [&rt, task, graph = rt.make_plan(task, rows, edges)] { rt.submit(task, graph).wait(); };
}

}  // namespace solve
