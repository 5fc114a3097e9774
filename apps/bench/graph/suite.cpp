// Units that depend on each other one by one, beside a kernel for each level and a kernel that spins.
#include "bench/graph/graph_job.hpp"
#include "bench/suites.hpp"

namespace warploom::bench {
namespace {

void run_graph_case(session& bench, lazy<runtime_handle>& handle, const std::string& name, graph_shape shape) {
  constexpr std::uint32_t units = 40'000;
  const std::uint64_t seed = bench.chosen().seed;
  std::optional<graph_job> job;
  const auto by_plan = [&] {
    const variant replay{
        .launch = job->numbered(replay_graph_plan(*handle, job->graph().rows, edges_of(job->graph()), job->arrays()))};
    return time_warploom(bench, *job, mode::replay, replay, [&] { handle->park(); });
  };
  const auto rival = [&](auto* make, std::initializer_list<std::uint32_t> block_sizes) {
    return [&, make, sizes = std::vector(block_sizes)] {
      std::vector<variant> variants;
      variants.reserve(sizes.size());
      for (const std::uint32_t threads : sizes) {
        variants.push_back({.label = std::to_string(threads) + " threads",
                            .launch = job->numbered(make(job->graph(), job->arrays(), threads))});
      }
      return time_rival(bench, *job, mode::replay, variants);
    };
  };
  bench.run({"graph/" + name,
             {{warploom_method, by_plan},
              {"levels", rival(launch_levels, {128, 256, 512, 1024})},
              {"spinning", rival(launch_spinning, {128, 256, 512, 1024})},
              {"levels-128", rival(launch_levels, {128})},
              {"spinning-128", rival(launch_spinning, {128})}},
             [&] { job.emplace(make_row_graph(shape, make_rows(row_sizes::lognormal, units, seed), seed), seed); }});
}

}  // namespace

void run_graph(session& bench) {
  lazy<runtime_handle> handle(make_graph_runtime);
  run_graph_case(bench, handle, "wavefront", graph_shape::wavefront);
  run_graph_case(bench, handle, "layers", graph_shape::layers);
  run_graph_case(bench, handle, "tree", graph_shape::tree);
}

}  // namespace warploom::bench
