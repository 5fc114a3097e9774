#include "chains/chains.hpp"

#include <array>
#include <cmath>
#include <stdexcept>
#include <string>

#include "chains/noise.hpp"

namespace warploom::chains {
namespace {

struct line_fit {
  double deviation_x;
  double deviation_y;
  double correlation;

  [[nodiscard]] double slope() const { return correlation * deviation_y / deviation_x; }
  [[nodiscard]] bool related() const { return std::abs(correlation) >= least_correlation; }
};

template <class Number>
line_fit fit_line(const Number* x, const Number* y) {
  double mean_x = 0, mean_y = 0;
  for (std::uint32_t i = 0; i < tile_floats; ++i) {
    mean_x += x[i];
    mean_y += y[i];
  }
  mean_x /= tile_floats;
  mean_y /= tile_floats;
  double xx = 0, yy = 0, xy = 0;
  for (std::uint32_t i = 0; i < tile_floats; ++i) {
    xx += (x[i] - mean_x) * (x[i] - mean_x);
    yy += (y[i] - mean_y) * (y[i] - mean_y);
    xy += (x[i] - mean_x) * (y[i] - mean_y);
  }
  return {std::sqrt(xx / tile_floats), std::sqrt(yy / tile_floats), xx * yy > 0 ? xy / std::sqrt(xx * yy) : 0};
}

line_fit fit_chain(std::span<const float> tiles, std::uint32_t chain) {
  const float* const x = &tiles[std::size_t{chain} * chain_floats];
  return fit_line(x, x + tile_floats);
}

/// Point i of a replicate comes from generator i mod 32, as it does on a warp.
double replicate_slope(const line_fit& fit, std::uint32_t chain, std::uint32_t replicate) {
  std::array<double, tile_floats> x{}, y{};
  for (std::uint32_t lane = 0; lane < 32; ++lane) {
    noise random(chain, replicate * 32 + lane);
    for (std::uint32_t i = lane; i < tile_floats; i += 32) {
      x[i] = fit.deviation_x * random.normal();
      y[i] = fit.slope() * x[i] + fit.deviation_y * std::sqrt(1 - fit.correlation * fit.correlation) * random.normal();
    }
  }
  return fit_line(x.data(), y.data()).slope();
}

chain_result first_stage_result(const line_fit& fit) {
  return {static_cast<float>(fit.correlation), fit.correlation == 0 ? 0 : static_cast<float>(fit.slope()), 0};
}

}  // namespace

std::vector<float> generate_tiles(std::uint32_t chains, double early_exit, std::uint64_t seed) {
  std::vector<float> tiles(std::size_t{chains} * chain_floats);
  for (std::uint32_t chain = 0; chain < chains; ++chain) {
    noise random(~static_cast<std::uint32_t>(seed ^ seed >> 32), chain);
    const float gain = random.uniform() < early_exit ? 0 : 0.7F + 1.3F * random.uniform();
    float* const x = &tiles[std::size_t{chain} * chain_floats];
    for (std::uint32_t i = 0; i < tile_floats; ++i) {
      x[i] = 1 + random.normal();
      x[tile_floats + i] = gain * x[i] + random.normal();
    }
  }
  return tiles;
}

chain_result reference_result(std::span<const float> tiles, std::uint32_t chain) {
  const line_fit fit = fit_chain(tiles, chain);
  chain_result result = first_stage_result(fit);
  if (!fit.related()) return result;

  std::array<double, replicates> slopes{};
  double mean = 0;
  for (std::uint32_t i = 0; i < replicates; ++i) {
    slopes[i] = replicate_slope(fit, chain, i);
    mean += slopes[i] / replicates;
  }
  double squares = 0;
  for (const double slope : slopes) squares += (slope - mean) * (slope - mean);
  result.standard_error = static_cast<float>(std::sqrt(squares / (replicates - 1)));
  return result;
}

bool agree(const chain_result& one, const chain_result& other) {
  return std::abs(one.correlation - other.correlation) <= 2e-5F && std::abs(one.slope - other.slope) <= 5e-5F &&
         std::abs(one.standard_error - other.standard_error) <= 1e-4F * other.standard_error;
}

void check_results(std::span<const float> tiles, std::span<const chain_result> results, std::uint32_t most_bootstraps) {
  std::uint64_t bootstraps = 0;
  for (std::uint32_t chain = 0; chain < results.size(); ++chain) {
    const line_fit fit = fit_chain(tiles, chain);
    chain_result expected = first_stage_result(fit);
    if (fit.related() && bootstraps * results.size() < (chain + 1ULL) * most_bootstraps) {
      ++bootstraps;
      expected = reference_result(tiles, chain);
    } else if (fit.related()) {
      // Unsampled chains must at least have finished.
      expected.standard_error = results[chain].standard_error > 0 ? results[chain].standard_error : NAN;
    }
    if (!agree(results[chain], expected)) {
      throw std::runtime_error("the result of chain " + std::to_string(chain) + " differs from the reference");
    }
  }
}

}  // namespace warploom::chains
