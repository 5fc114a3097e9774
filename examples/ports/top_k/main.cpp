#include <algorithm>
#include <random>

#include <warploom/warploom.hpp>

#include "common/command_line.hpp"
#include "common/cuda_resources.hpp"
#include "top_k/port.hpp"

namespace ports::top_k {
namespace {

void run(unsigned row_count, unsigned median) {
  std::mt19937 random{1};
  std::lognormal_distribution<> length{std::log(median), 1.0};
  std::normal_distribution<float> score;
  std::vector<row> rows;
  std::vector<float> scores;
  std::vector<float> expected(row_count * k);
  for (std::uint32_t id = 0; id < row_count; ++id) {
    const auto count = static_cast<std::uint32_t>(std::clamp<double>(length(random), k, 20'000));
    rows.push_back({id, static_cast<std::uint32_t>(scores.size()), count, count});
    // Some rows are full of ties.
    std::generate_n(std::back_inserter(scores), count,
                    [&] { return id % 100 == 0 ? std::ceil(score(random)) : score(random); });
    std::partial_sort_copy(scores.end() - count, scores.end(), &expected[id * k], &expected[id * k] + k,
                           std::greater{});
  }

  const warploom::app::device_array<float> input(scores);
  warploom::app::device_array<float> best(expected.size());
  const arguments on{input.data(), best.data()};
  hold(
      {.title = "The best 32 of " + std::to_string(scores.size()) + " scores in " + std::to_string(row_count) + " rows",
       .rows = rows,
       .most_threads = 1024,
       .launch = std::bind_front(launch, on),
       .plan = std::bind_front(plan, on),
       .clear = [&] { best.fill_bytes(0xff); },
       .is_right = [&] { return best.to_host() == expected; }});
}

}  // namespace
}  // namespace ports::top_k

int main(int argc, char** argv) {
  if (!warploom::gpu_available()) return ports::skip_without_gpu();
  unsigned rows = 50'000;
  unsigned median = 500;
  warploom::app::command_line line("port_top_k", "Finds the best scores of each ragged row, by launches and as units.");
  line.option("--rows", rows, "How many rows to generate", 1, 2e5);
  line.option("--median", median, "Their median length; the longest has 20,000 scores", 32, 20'000);
  return line.run(argc, argv, [&] { ports::top_k::run(rows, median); });
}
