#include "align/compare.hpp"

#include <algorithm>
#include <optional>

#include "align/rivals.hpp"
#include "common/timing.hpp"

namespace warploom::align {
namespace {

constexpr std::size_t reserved_block_bytes = 1024;  // of shared memory, which CUDA keeps for each block

/// The fastest of a method's variants. It agrees only if all of them do.
class fastest_variant {
 public:
  explicit fastest_variant(std::string method) : method_(std::move(method)) {}

  void offer(const std::string& variant, app::timing time, bool agrees) {
    all_agree_ &= agrees;
    if (time_ && time_->median_us <= time.median_us) return;
    time_ = time;
    variant_ = variant;
  }

  void add_to(app::comparison& table) const {
    if (time_) {
      table.add(method_ + variant_, *time_, all_agree_);
    } else {
      table.add_skipped(method_, "a pair needs more shared memory than a block can have");
    }
  }

 private:
  std::string method_;
  std::string variant_;
  std::optional<app::timing> time_;
  bool all_agree_ = true;
};

struct method {
  explicit method(const std::string& name) : replay(name), one_shot(name) {}
  fastest_variant replay;
  fastest_variant one_shot;
};

class contest {
 public:
  explicit contest(aligner& engine)
      : engine_(engine), expected_(engine.scores()), block_bytes_(configure_rival_kernel()) {}

  [[nodiscard]] std::size_t block_bytes() const { return block_bytes_; }

  void time_warploom(method& result, std::span<const pair_unit> units) {
    const auto replay = engine_.prepare(units);
    time(result.replay, "", [&] { replay().wait(); });
    time(result.one_shot, "", [&] { engine_.submit(units).wait(); });
    engine_.park();
  }

  void time_launches(method& result, const std::string& variant, std::span<const pair_unit> units, size_bins sizes,
                     bool prioritised = false) {
    if (std::ranges::max(units, {}, &pair_unit::shared_bytes).shared_bytes > block_bytes_) return;
    rival_launches rival(engine_.arguments(), units.size(), prioritised);
    const auto launch_and_wait = [&] {
      rival.launch();
      rival.stream().synchronize();
    };
    time(result.one_shot, variant, [&] {
      rival.stage(units, sizes);
      launch_and_wait();
    });
    time(result.replay, variant, launch_and_wait);
    if (rival.bin_count() == 1) return;

    const app::cuda_graph graph(rival.stream().get(), [&] { rival.launch(); });
    time(result.replay, variant + ", graph", [&] {
      graph.launch(rival.stream().get());
      rival.stream().synchronize();
    });
  }

 private:
  void time(fastest_variant& result, const std::string& variant, const std::function<void()>& run) {
    // No score is negative, so a pair that a method skips cannot pass.
    WARPLOOM_APP_CUDA(cudaMemset(engine_.arguments().scores, 0xFF, expected_.size() * sizeof(std::int64_t)));
    WARPLOOM_APP_CUDA(cudaStreamSynchronize(nullptr));
    const app::timing taken = app::measure(run, {.most_runs = 100, .budget = std::chrono::milliseconds(100)});
    result.offer(variant, taken, engine_.scores() == expected_);
  }

  aligner& engine_;
  std::vector<std::int64_t> expected_;
  std::size_t block_bytes_;
};

}  // namespace

void compare_with_rivals(aligner& engine, const encoded_input& input, std::ostream& out) {
  contest runs(engine);
  method warploom("warploom");
  runs.time_warploom(warploom, plan_units(input, engine.limits()));

  machine device = engine.limits();
  device.max_shared_bytes = runs.block_bytes();
  method max_size("max-size");
  method sorted("max-size, longest first");
  method widened("max-size, longest first, wide");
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

  method binned("binned by width");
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
    each->replay.add_to(replay);
    each->one_shot.add_to(one_shot);
  }
  replay.report(out);
  one_shot.report(out);
}

}  // namespace warploom::align
