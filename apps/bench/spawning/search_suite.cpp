// A search whose levels are short, so that its time is that of starting and joining them.
#include <algorithm>
#include <utility>

#include "bench/overheads/sizes.hpp"
#include "bench/spawning/search.hpp"
#include "bench/suites.hpp"
#include "common/cuda_resources.hpp"

namespace warploom::bench {
namespace {

class grid_search {
 public:
  grid_search() {
    std::vector<std::uint32_t> starts{0};
    std::vector<std::uint32_t> neighbours;
    for (std::uint32_t vertex = 0; vertex < vertices; ++vertex) {
      const std::uint32_t x = vertex % search_side;
      const std::uint32_t y = vertex / search_side;
      if (y != 0) neighbours.push_back(vertex - search_side);
      if (x != 0) neighbours.push_back(vertex - 1);
      if (x + 1 != search_side) neighbours.push_back(vertex + 1);
      if (y + 1 != search_side) neighbours.push_back(vertex + search_side);
      starts.push_back(static_cast<std::uint32_t>(neighbours.size()));
      expected_.push_back(x + y);
    }
    starts_ = app::device_array<std::uint32_t>(starts);
    neighbours_ = app::device_array<std::uint32_t>(neighbours);
  }

  [[nodiscard]] search_arrays arrays() const {
    return {starts_.data(), neighbours_.data(), depths_.data(), queue_.data(), level_sizes_.data()};
  }

  /// Checks every run. `search` returns when it has ended, and `park` makes way for the check.
  outcome time(const session& bench, const std::function<void()>& search, const std::function<void()>& park) {
    bool verified = true;
    bool has_run = false;
    const auto check = [&] {
      park();
      verified = verified && (!std::exchange(has_run, true) || depths_.to_host() == expected_);
      reset();
    };
    app::timing_options options = bench.timing(repeats::few);
    options.prepare = check;
    const app::timing time = app::measure(search, options);
    check();
    return {.time = time, .verified = verified};
  }

 private:
  static constexpr std::uint32_t vertices = search_side * search_side;

  void reset() {
    depths_.fill_bytes(0xff);
    WARPLOOM_APP_CUDA(cudaMemset(depths_.data(), 0, sizeof(std::uint32_t)));
    queue_.fill_bytes(0);
    level_sizes_.fill_bytes(0);
  }

  std::vector<std::uint32_t> expected_;
  app::device_array<std::uint32_t> starts_;
  app::device_array<std::uint32_t> neighbours_;
  app::device_array<std::uint32_t> depths_{vertices};
  app::device_array<std::uint32_t> queue_{vertices};
  app::device_array<std::uint32_t> level_sizes_{search_levels + 1};
};

outcome search_with_grid_sync(const session& bench, grid_search& job) {
  const app::cuda_stream stream;
  const std::uint32_t all = app::device_attribute(cudaDevAttrMultiProcessorCount);
  outcome best{.verified = true};
  for (const auto& [blocks, threads] : {std::pair{all, 256U}, {std::min(all, 24U), 32U}, {6U, 128U}, {1U, 1024U}}) {
    const auto search = [&] {
      search_cooperatively(job.arrays(), blocks, threads, stream.get());
      stream.synchronize();
    };
    const outcome tried = job.time(bench, search, [] {});
    best.verified = best.verified && tried.verified;
    if (!best.variant.empty() && best.time.median_us < tried.time.median_us) continue;
    best.time = tried.time;
    best.variant = std::to_string(blocks) + " x " + std::to_string(threads) + " threads";
  }
  return best;
}

}  // namespace

void run_search(session& bench) {
  std::optional<grid_search> job;
  const auto by_spawning = [&] {
    runtime_handle handle = make_search_runtime();
    return job->time(bench, [&] { search_by_spawning(handle, job->arrays()).wait(); }, [&] { handle.park(); });
  };
  bench.run({"search/grid",
             {{warploom_method, by_spawning}, {"grid-sync", [&] { return search_with_grid_sync(bench, *job); }}},
             [&] { job.emplace(); }});
}

}  // namespace warploom::bench
