#include <warploom/warploom.cuh>

#include "bench/graph/body.cuh"
#include "bench/graph/methods.hpp"

namespace warploom::bench {

struct stir_task {
  using unit = row;
  graph_arrays arrays;

  __host__ __device__ demand needs(row each) const {
    return {.shared_bytes = graph_unit_bytes(each.words), .warps = auto_warps};
  }
  __device__ void operator()(group& g, row each) const {
    stir_row(g, g.shared<std::uint32_t>(each.words + 1).data(), arrays, each);
  }
};

runtime_handle make_graph_runtime() { return runtime_handle(runtime<stir_task>()); }

graph_runner replay_graph_plan(runtime_handle& handle, std::span<const row> rows, std::span<const edge> edges,
                               graph_arrays arrays) {
  auto& rt = handle.as<stir_task>();
  return [&rt, arrays, planned = rt.make_plan(stir_task{arrays}, rows, edges)](std::uint32_t run) mutable {
    arrays.run = run;
    rt.submit(stir_task{arrays}, planned, {.wait_for_stream = false}).wait();
  };
}

}  // namespace warploom::bench
