#include "stream/compare.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <ostream>

#include "common/timing.hpp"
#include "stream/readings.hpp"
#include "stream/rivals.hpp"

namespace warploom::stream {

void compare(pipeline& warploom, const chunking& chunks, std::uint64_t seed, std::span<const float> expected,
             std::ostream& out) {
  const app::pinned_array<float> input(chunks.elements);
  const app::pinned_array<float> output(chunks.elements);
  generate_readings(input, seed);

  app::comparison table(std::to_string(chunks.elements) + " floats, from host memory to host memory");
  const auto add = [&](const std::string& method, std::span<const float> wanted, const std::function<void()>& run) {
    std::ranges::fill(output, NAN);
    const app::timing time = app::measure(run, {.budget = std::chrono::milliseconds(100)});
    const auto close = [](float got, float want) { return std::abs(got - want) <= 1e-5F * want; };
    table.add(method, time, std::ranges::equal(output, wanted, close));
    return time.median_us;
  };

  const double warploom_us = add("warploom", expected, [&] { warploom.run(input.data(), output.data()); });
  warploom.park();
  stream_rivals rivals(chunks);
  add("a kernel for each stage", expected, [&] { rivals.kernel_for_each_stage(input.data(), output.data()); });
  const double copy_us = add("plain copy", input, [&] { rivals.plain_copy(input.data(), output.data()); });

  table.report(out);
  out << std::fixed << std::setprecision(1) << "Warploom moves "
      << static_cast<double>(input.bytes()) / warploom_us / 1e3 << " GB/s each way, " << 100 * copy_us / warploom_us
      << "% of the plain copy's rate.\n";
}

}  // namespace warploom::stream
