// How the time and the memory of a graph grow with its edges.
#include "bench/graph/graph_job.hpp"
#include "bench/memory_use.hpp"
#include "bench/suites.hpp"

namespace warploom::bench {
namespace {

/// Random layers, so that neighbours in the graph are none in memory. Its rows are short, so the time is the runtime's.
class large_graph {
 public:
  large_graph(std::uint32_t edges, std::uint64_t seed)
      : job_(make_row_graph(graph_shape::layers, short_rows(edges / 2), seed), seed), edges_(edges_of(job_.graph())) {}

  /// `make_plan` alone. The memory is all that a fresh runtime holds as it ends a replay.
  outcome time_planning(const session& bench) {
    runtime_handle loader = make_graph_runtime();  // what CUDA allocates for the kernels is not the graph's
    replay_graph_plan(loader, short_rows(2), std::vector<edge>{{0, 1}}, job_.arrays());

    const std::int64_t before = memory_in_use();
    runtime_handle handle = make_graph_runtime();
    graph_runner runner = plan(handle);
    job_.clear_sums();
    job_.numbered(runner)();
    const std::int64_t held = std::max<std::int64_t>(memory_in_use() - before, 0);
    handle.park();

    app::timing_options options = bench.timing(repeats::few);
    options.prepare = [&] { runner = {}; };
    return {.time = app::measure([&] { runner = plan(handle); }, options),
            .verified = job_.has_run(1),
            .memory_bytes = static_cast<std::uint64_t>(held)};
  }

  outcome time_replay(const session& bench) {
    runtime_handle handle = make_graph_runtime();
    return time_warploom(bench, job_, mode::replay, {.launch = job_.numbered(plan(handle))}, [&] { handle.park(); });
  }

 private:
  static std::vector<row> short_rows(std::uint32_t count) {
    constexpr std::uint32_t words = 4;
    std::vector<row> rows(count);
    for (std::uint32_t id = 0; id < count; ++id) rows[id] = {id, id * words, words};
    return rows;
  }

  graph_runner plan(runtime_handle& handle) {
    return replay_graph_plan(handle, job_.graph().rows, edges_, job_.arrays());
  }

  graph_job job_;
  std::vector<edge> edges_;
};

}  // namespace

void run_graph_scaling(session& bench) {
  for (const auto& [name, edges] : {std::pair{"1M", 1'000'000U}, {"10M", 10'000'000U}}) {
    lazy<large_graph> graph([&] { return large_graph(edges, bench.chosen().seed); });
    bench.run({std::string("graph-plan/") + name, {{warploom_method, [&] { return graph->time_planning(bench); }}}});
    bench.run({std::string("graph-replay/") + name, {{warploom_method, [&] { return graph->time_replay(bench); }}}});
  }
}

}  // namespace warploom::bench
