#include <unistd.h>

#include <iostream>
#include <optional>

#include "common/command_line.hpp"
#include "common/output_file.hpp"
#include "common/runtime_support.hpp"
#include "stream/compare.hpp"
#include "stream/host_array.hpp"
#include "stream/pipeline.hpp"
#include "stream/readings.hpp"

namespace warploom::stream {
namespace {

constexpr std::uint64_t most_elements = 1ULL << 40;
constexpr std::uint64_t most_checks = 1 << 25;

struct settings {
  app::common_options common;
  std::uint64_t elements = 19'695'844;
  std::uint64_t device_bytes = 32 << 20;
  std::uint64_t seed = 1;
};

/// Pinning more memory than there is would end with the process killed, not with an error.
void check_host_memory(std::uint64_t bytes) {
  const auto installed = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
  if (bytes <= installed) return;
  throw std::runtime_error("this needs " + std::to_string(bytes >> 20) + " MiB of host memory, and the machine has " +
                           std::to_string(installed >> 20));
}

void run(const settings& chosen) {
  const backend where = app::choose_backend(chosen.common);
  const chunking chunks = choose_chunking(chosen.elements, chosen.device_bytes);
  check_host_memory(chosen.elements * sizeof(float) * (chosen.common.compare ? 3 : 1));
  std::optional<app::output_file> output = app::open_output(chosen.common.output, /*only_on_request=*/true);

  host_array array(chosen.elements);
  const std::span<float> values = array.values();
  pipeline stages(where, chunks);
  app::announce_backend(stages.info());
  generate_readings(values, chosen.seed);
  if (where == backend::cuda) array.pin();
  {
    app::progress_bar bar("streaming", chosen.elements);
    stages.run(values.data(), values.data(), [&](std::uint64_t done) { bar.update(done); });
  }
  check_results(values, chosen.seed, most_checks);
  std::cerr << chosen.elements << " floats went through " << chunks.device_floats() * sizeof(float) / 1024
            << " KiB of device memory in " << chunks.chunks() << " chunks. The results agree with the reference.\n";

  if (chosen.common.compare) compare(stages, chunks, chosen.seed, values, std::cerr);
  if (output) {
    output->stream().write(reinterpret_cast<const char*>(values.data()),
                           static_cast<std::streamsize>(values.size_bytes()));
    output->commit();
  }
}

}  // namespace
}  // namespace warploom::stream

int main(int argc, char** argv) {
  using namespace warploom;
  stream::settings chosen;
  app::command_line line("warploom-stream",
                         "Streams an array through fused stages, in less device memory than it fills.", chosen.common);
  line.option("--elements", chosen.elements, "How many floats", 1, stream::most_elements);
  line.byte_size("--device-memory", chosen.device_bytes, "The most device memory for the data (default: 32MiB)");
  line.option("--seed", chosen.seed, "Seed of the generated input");
  return line.run(argc, argv, [&] { stream::run(chosen); });
}
