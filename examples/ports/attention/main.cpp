#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include <warploom/warploom.hpp>

#include "attention/port.hpp"
#include "common/command_line.hpp"
#include "common/cuda_resources.hpp"

namespace ports::attention {
namespace {

using tokens = std::vector<float>;

/// The queries, keys and values are the three parts of `input`.
void attend_serially(const std::array<tokens, 3>& input, row mine, tokens& output) {
  const auto start_of = [&](unsigned token) {
    return std::size_t{mine.first + token} * token_size + mine.id * head_size;
  };
  for (unsigned query = 0; query < mine.count; ++query) {
    std::array<float, head_size> sums{};
    float total = 0;
    for (unsigned key = 0; key < mine.count; ++key) {
      float score = 0;
      for (unsigned d = 0; d < head_size; ++d) score += input[0][start_of(query) + d] * input[1][start_of(key) + d];
      const float weight = std::exp(score / std::sqrt(float{head_size}));
      for (unsigned d = 0; d < head_size; ++d) sums[d] += weight * input[2][start_of(key) + d];
      total += weight;
    }
    for (unsigned d = 0; d < head_size; ++d) output[start_of(query) + d] = sums[d] / total;
  }
}

void run(unsigned sequences, unsigned median) {
  std::mt19937 random{1};
  std::lognormal_distribution<> length{std::log(median), 0.7};
  const double longest = most_shared_bytes() > 140 << 10 ? 512 : 352;
  std::vector<row> rows;
  std::uint32_t token_count = 0;
  for (unsigned sequence = 0; sequence < sequences; ++sequence) {
    const auto count = static_cast<std::uint32_t>(std::clamp(length(random), 1.0, longest));
    for (std::uint32_t head = 0; head < heads; ++head) rows.push_back({head, token_count, count, count * count});
    token_count += count;
  }

  // Each input is a multiple of 1/64, so that a half holds it exactly.
  std::array<tokens, 3> input;
  std::vector<warploom::app::device_array<__half>> halves;
  for (tokens& part : input) {
    part.resize(std::size_t{token_count} * token_size);
    std::ranges::generate(part, [&] { return static_cast<float>(random() % 256) / 64 - 2; });
    halves.emplace_back(std::vector<__half>(part.begin(), part.end()));
  }
  tokens expected(input[0].size());
  for (const row& each : rows) attend_serially(input, each, expected);

  warploom::app::device_array<__half> output(expected.size());
  const arguments on{halves[0].data(), halves[1].data(), halves[2].data(), output.data()};
  const auto is_close = [](__half found, float right) { return std::abs(__half2float(found) - right) < 0.004F; };
  hold({.title =
            "Attention over " + std::to_string(token_count) + " tokens in " + std::to_string(sequences) + " sequences",
        .rows = rows,
        .most_threads = 512,
        .launch = std::bind_front(launch, on),
        .plan = std::bind_front(plan, on),
        .clear = [&] { output.fill_bytes(0xff); },
        .is_right = [&] { return std::ranges::equal(output.to_host(), expected, is_close); }});
}

}  // namespace
}  // namespace ports::attention

int main(int argc, char** argv) {
  if (!warploom::gpu_available()) return ports::skip_without_gpu();
  unsigned sequences = 512;
  unsigned median = 60;
  warploom::app::command_line line("port_attention", "Runs attention over ragged sequences, by launches and as units.");
  line.option("--sequences", sequences, "How many sequences to generate", 1, 10'000);
  line.option("--median", median, "Their median length; the longest has 512 tokens, if a block can hold them", 1, 512);
  return line.run(argc, argv, [&] { ports::attention::run(sequences, median); });
}
