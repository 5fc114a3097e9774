#include <cstdlib>
#include <string_view>

#include "bench/overheads/empty_runtime.hpp"
#include "bench/overheads/rivals.hpp"
#include "bench/overheads/sizes.hpp"
#include "bench/spawning/trees.hpp"
#include "bench/suites.hpp"
#include "common/cuda_resources.hpp"

namespace warploom::bench {
namespace {

using runner_maker = std::function<runner(tally)>;

/// The host then cannot talk to a kernel that it has launched.
bool launches_block() {
  const char* const value = std::getenv("CUDA_LAUNCH_BLOCKING");
  return value != nullptr && std::string_view(value) == "1";
}

/// What a case's methods have in common.
struct empty_work {
  std::uint32_t units;
  repeats how_often;
  bool in_order = false;
  std::uint32_t warps = 1;
};

class overhead_suite {
 public:
  overhead_suite(session& bench, runtime_handle (*make)()) : bench_(bench), warploom_(make) {}

  void round_trip(std::uint32_t units, bool ordered, bool parked) {
    const empty_work work{units, repeats::many};
    const cudaStream_t stream = ordered ? nullptr : stream_.get();
    bench_case row{
        .name = (parked ? "parked/" : "round-trip/") + std::to_string(units) + (ordered ? "/ordered" : "/unordered"),
        .with_p99 = true};
    row.methods = {ours(
                       work, [&](tally body) { return submit_and_wait(*warploom_, body, units, ordered); }, parked),
                   rival("launch-sync", work, [&](tally body) { return launch_and_sync(body, units, stream); })};
    if (!parked) {
      row.methods.push_back(
          rival("launch-flag", work, [&](tally body) { return launch_and_flag(body, units, stream); }));
      row.methods.push_back(rival("graph", work, [&](tally body) { return replay_graph(body, 1, units, stream); }));
      const bool applies = units == 1 && !launches_block();
      row.methods.push_back(applies ? rival(ping_pong_method, work, ping_pong) : method{ping_pong_method});
    }
    bench_.run(row);
  }

  void overlap() {
    const empty_work work{overlapping_batches, repeats::few};
    bench_.run({"overlap/100k",
                {ours(work, [&](tally body) { return submit_series(*warploom_, body, work.units, /*overlap=*/true); }),
                 rival("launches", work, [&](tally body) { return launch_series(body, work.units, stream_.get()); })}});
  }

  void chain() {
    const empty_work work{chain_length, repeats::some, /*in_order=*/true};
    const cudaStream_t stream = stream_.get();
    bench_.run(
        {"chain/1000",
         {ours(work, [&](tally body) { return submit_series(*warploom_, body, work.units, /*overlap=*/false); }),
          rival("launches", work, [&](tally body) { return launch_series(body, work.units, stream); }),
          rival("graph", work, [&](tally body) { return replay_graph(body, work.units, 1, stream); }),
          rival("graph-build", work, [&](tally body) { return build_and_run_graph(body, work.units, stream); })}});
  }

  void bulk() {
    const empty_work work{empty_units, repeats::some};
    bench_.run(
        {"empty/10M",
         {ours(work, [&](tally body) { return replay_plan(*warploom_, body, work.units); }),
          rival("launch-sync", work, [&](tally body) { return launch_and_sync(body, work.units, stream_.get()); })}});
  }

  void width(std::uint32_t warps) {
    const empty_work work{.units = wide_units, .how_often = repeats::some, .warps = warps};
    const cudaStream_t stream = stream_.get();
    const auto replay = [&](tally body) { return replay_wide_plan(*warploom_, body, work.units); };
    const auto launch = [&](tally body) { return launch_and_sync(body, work.units, stream); };
    const auto graph = [&](tally body) { return replay_graph(body, 1, work.units, stream); };
    bench_.run({"widths/" + std::to_string(warps),
                {ours(work, replay), rival("launch-sync", work, launch), rival("graph", work, graph)}});
  }

  void tree(const std::string& name, std::uint32_t units, std::uint32_t warps) {
    const empty_work work{.units = units, .how_often = repeats::some, .warps = warps};
    const auto measure = [&] { return time(work, [&](tally body) { return spawn_tree(body, work.units); }); };
    bench_.run({"spawn-tree/" + name, {{warploom_method, measure}}});
  }

  void spawned_chain(const std::string& name, std::uint32_t links, bool continues) {
    const empty_work work{continues ? 2 * links : links, repeats::few, /*in_order=*/true};
    const auto measure = [&] { return time(work, [&](tally body) { return spawn_chain(body, links, continues); }); };
    bench_.run({"spawn-chain/" + name + (continues ? "/continued" : "/plain"), {{warploom_method, measure}}});
  }

 private:
  /// One run that counts its units, then the timed ones, which do nothing.
  outcome time(empty_work work, const runner_maker& make, const std::function<void()>& before_each = {}) {
    total_.fill_bytes(0);
    make({total_.data(), work.in_order, work.warps})();
    WARPLOOM_APP_CUDA(cudaDeviceSynchronize());
    const bool verified = total_.to_host().front() == full_tally(work.units);

    app::timing_options options = bench_.timing(work.how_often);
    options.prepare = before_each;
    return {.time = app::measure(make({.warps = work.warps}), options), .verified = verified};
  }

  method rival(const std::string& name, empty_work work, const runner_maker& make) {
    return {name, [=, this] { return time(work, make); }};
  }

  method ours(empty_work work, const runner_maker& make, bool from_parked = false) {
    return {warploom_method, [=, this] {
              const std::function<void()> park = [this] { warploom_->park(); };
              const outcome measured = time(work, make, from_parked ? park : nullptr);
              park();
              return measured;
            }};
  }

  session& bench_;
  app::cuda_stream stream_;
  app::device_array<unsigned long long> total_{1};
  lazy<runtime_handle> warploom_;
};

}  // namespace

void run_overheads(session& bench) {
  overhead_suite suite(bench, make_empty_runtime);
  for (const bool parked : {false, true}) {
    for (const std::uint32_t units : {1U, 100U}) {
      for (const bool ordered : {false, true}) suite.round_trip(units, ordered, parked);
    }
  }
  suite.overlap();
  suite.chain();
  suite.bulk();
  suite.tree("10M", spawn_tree_units, 1);
}

void run_spawning(session& bench) {
  overhead_suite suite(bench, make_empty_runtime);
  for (const std::uint32_t warps : {1U, 2U, 4U}) suite.tree("2M/" + std::to_string(warps), 2'000'000, warps);
  for (const bool continues : {false, true}) {
    suite.spawned_chain("1k", 1'000, continues);
    suite.spawned_chain("10k", 10'000, continues);
    suite.spawned_chain("100k", 100'000, continues);
  }
}

void run_widths(session& bench) {
  overhead_suite suite(bench, make_wide_runtime);
  for (const std::uint32_t warps : {1U, 2U, 4U, 8U, 16U}) suite.width(warps);
}

}  // namespace warploom::bench
