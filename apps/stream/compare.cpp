#include "stream/compare.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <ostream>

#include "common/timing.hpp"
#include "stream/readings.hpp"
#include "stream/rivals.hpp"

namespace warploom::stream {
namespace {

struct method {
  std::string name;
  std::span<const float> expected;
  std::function<void()> run;
  std::vector<double> times_us;
};

/// The bus's speed drifts by more than the methods differ, so they take turns.
void time_in_turns(std::span<method> methods, pipeline& warploom) {
  constexpr int least_rounds = 3;
  constexpr int most_rounds = 100;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(600);
  for (int round = 0; round < most_rounds; ++round) {
    if (round >= least_rounds && std::chrono::steady_clock::now() > deadline) return;
    for (method& each : methods) {
      each.times_us.push_back(app::measure(each.run, {.warm_ups = 1, .least_runs = 1, .most_runs = 1}).median_us);
      warploom.park();
    }
  }
}

}  // namespace

void compare(pipeline& warploom, const chunking& chunks, std::uint64_t seed, std::span<const float> expected,
             std::ostream& out) {
  const app::pinned_array<float> input(chunks.elements);
  const app::pinned_array<float> output(chunks.elements);
  generate_readings(input, seed);

  stream_rivals rivals(chunks);
  std::array methods{
      method{"warploom", expected, [&] { warploom.run(input.data(), output.data()); }},
      method{"a kernel for each stage", expected, [&] { rivals.kernel_for_each_stage(input.data(), output.data()); }},
      method{"plain copy", input, [&] { rivals.plain_copy(input.data(), output.data()); }}};
  time_in_turns(methods, warploom);

  app::comparison table(std::to_string(chunks.elements) + " floats, from host memory to host memory");
  for (const method& each : methods) {
    std::ranges::fill(output, NAN);
    each.run();
    const auto close = [](float got, float wanted) { return std::abs(got - wanted) <= 1e-5F * wanted; };
    table.add(each.name, app::summarise(each.times_us), std::ranges::equal(output, each.expected, close));
  }
  table.report(out);

  const double warploom_us = app::summarise(methods.front().times_us).median_us;
  const double copy_us = app::summarise(methods.back().times_us).median_us;
  out << std::fixed << std::setprecision(1) << "Warploom moves "
      << static_cast<double>(input.bytes()) / warploom_us / 1e3 << " GB/s each way, " << 100 * copy_us / warploom_us
      << "% of the plain copy's rate.\n";
}

}  // namespace warploom::stream
