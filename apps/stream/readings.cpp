#include "stream/readings.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "stream/stages.hpp"

namespace warploom::stream {

float reading(std::uint64_t index, std::uint64_t seed) {
  // SplitMix64, in which every bit of the index matters: an offset cut to 32 bits would show.
  std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15 + seed;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  // Whole 1024ths are exact in a float, so the result does not depend on how a compiler rounds.
  constexpr auto levels = static_cast<std::uint64_t>(full_scale) * 1024;
  return dark_level + static_cast<float>(static_cast<std::int32_t>((bits >> 32) * levels >> 32)) / 1024;
}

void generate_readings(std::span<float> values, std::uint64_t seed) {
  const std::size_t share = values.size() / std::max(1U, std::thread::hardware_concurrency()) + 1;
  std::vector<std::jthread> threads;
  for (std::size_t first = 0; first < values.size(); first += share) {
    threads.emplace_back([=] {
      const std::size_t end = std::min(first + share, values.size());
      for (std::size_t index = first; index < end; ++index) values[index] = reading(index, seed);
    });
  }
}

float reference_result(float raw) {
  float rate = calibrate(raw);
  if (is_bright(rate)) rate = undo_dead_time(rate);
  return to_display(stabilise(rate));
}

void check_results(std::span<const float> results, std::uint64_t seed, std::uint64_t most_checks) {
  // An odd stride visits every position within a tile.
  const std::uint64_t stride = results.size() <= most_checks ? 1 : (results.size() / most_checks + 1) | 1;
  for (std::uint64_t from_end = 0; from_end < results.size(); from_end += stride) {
    const std::uint64_t index = results.size() - 1 - from_end;
    const float expected = reference_result(reading(index, seed));
    if (!(std::abs(results[index] - expected) <= 1e-5F * expected)) {
      throw std::runtime_error("element " + std::to_string(index) + " is " + std::to_string(results[index]) +
                               ", but the reference gives " + std::to_string(expected));
    }
  }
}

}  // namespace warploom::stream
