#include "align/rivals/compare.hpp"

#include <algorithm>

#include "align/rivals/rivals.hpp"
#include "common/timing.hpp"

namespace warploom::align {
namespace {

constexpr std::size_t reserved_block_bytes = 1024;  // of shared memory, which CUDA keeps for each block

struct method {
  std::string name;
  app::fastest_variant replay;
  app::fastest_variant one_shot;

  void add_to(app::comparison& replays, app::comparison& one_shots) const {
    replay.add_to(replays);
    one_shot.add_to(one_shots);
    if (!replay.empty()) return;
    for (app::comparison* table : {&replays, &one_shots}) {
      table->add_skipped(name, "a pair needs more shared memory than a block can have");
    }
  }
};

class contest {
 public:
  explicit contest(aligner& engine)
      : engine_(engine), expected_(engine.scores()), block_bytes_(configure_rival_kernel()) {}

  [[nodiscard]] std::size_t block_bytes() const { return block_bytes_; }

  void time_warploom(method& result, const alignment_plan& planned) {
    const auto whole = engine_.prepare(planned.whole);
    const auto tiles = engine_.prepare(planned.cut);
    time(result.replay, result.name, [&] {
      const batch first = whole();
      tiles().wait();
      first.wait();
    });
    time(result.one_shot, result.name, [&] {
      const batch first = engine_.submit(planned.whole);
      engine_.prepare(planned.cut)().wait();
      first.wait();
    });
    engine_.park();
  }

  void time_launches(method& result, const std::string& variant, std::span<const pair_unit> units, size_bins sizes,
                     bool prioritised = false) {
    if (std::ranges::max(units, {}, &pair_unit::shared_bytes).shared_bytes > block_bytes_) return;
    const std::string label = result.name + variant;
    rival_launches rival(engine_.arguments(), units.size(), prioritised);
    const auto launch_and_wait = [&] {
      rival.launch();
      rival.stream().synchronize();
    };
    time(result.one_shot, label, [&] {
      rival.stage(units, sizes);
      launch_and_wait();
    });
    time(result.replay, label, launch_and_wait);
    if (rival.bin_count() == 1) return;

    const app::cuda_graph graph(rival.stream().get(), [&] { rival.launch(); });
    time(result.replay, label + ", graph", [&] {
      graph.launch(rival.stream().get());
      rival.stream().synchronize();
    });
  }

 private:
  void time(app::fastest_variant& result, const std::string& label, const std::function<void()>& run) {
    // No score is negative, so a pair that a method skips cannot pass.
    WARPLOOM_APP_CUDA(cudaMemset(engine_.arguments().scores, 0xFF, expected_.size() * sizeof(std::int64_t)));
    WARPLOOM_APP_CUDA(cudaStreamSynchronize(nullptr));
    const app::timing taken = app::measure(run, {.most_runs = 100, .budget = std::chrono::milliseconds(100)});
    result.offer(label, taken, engine_.scores() == expected_);
  }

  aligner& engine_;
  std::vector<std::int64_t> expected_;
  std::size_t block_bytes_;
};

}  // namespace

void compare_with_rivals(aligner& engine, const encoded_input& input, std::ostream& out) {
  contest runs(engine);
  method warploom{"warploom"};
  runs.time_warploom(warploom, plan_alignment(input, engine.limits()));

  machine device = engine.limits();
  device.max_shared_bytes = runs.block_bytes();
  method max_size{"max-size"};
  method sorted{"max-size, longest first"};
  method widened{"max-size, longest first, wide"};
  for (unsigned warps = 1; warps <= device.max_warps; warps *= 2) {
    const std::string variant = warps == 1 ? "" : std::string(": ") + std::to_string(warps) + " warps";
    // One large need would lower the occupancy of the whole launch, so try tilings that keep it full too.
    for (const bool frugal : {false, true}) {
      machine limits = device;
      if (frugal) limits.max_shared_bytes = device.max_shared_bytes * warps / widest_group - reserved_block_bytes;
      const std::vector<pair_unit> units = plan_units_of_width(input, limits, warps);
      if (warps == 1) runs.time_launches(max_size, "", units, size_bins::unsorted);
      runs.time_launches(warps == 1 ? sorted : widened, variant, units, size_bins::one);
    }
  }

  method binned{"binned by width"};
  const std::vector<pair_unit> units = plan_units(input, device);
  for (const bool prioritised : {false, true}) {
    const std::string suffix = prioritised ? ", priorities" : "";
    runs.time_launches(binned, suffix, units, size_bins::one, prioritised);
    runs.time_launches(binned, " and power of two" + suffix, units, size_bins::powers_of_two, prioritised);
    runs.time_launches(binned, " and quarter octave" + suffix, units, size_bins::quarter_octaves, prioritised);
  }

  app::comparison replay("Replay: units binned and uploaded beforehand");
  app::comparison one_shot("One-shot: each method bins and uploads its units");
  for (const method* each : {&warploom, &max_size, &sorted, &widened, &binned}) {
    each->add_to(replay, one_shot);
  }
  replay.report(out);
  one_shot.report(out);
}

}  // namespace warploom::align
