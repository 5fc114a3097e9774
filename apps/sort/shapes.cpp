#include "sort/shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <stdexcept>

namespace warploom::sort {
namespace {

using engine = std::mt19937_64;

double fraction(engine& random) { return std::uniform_real_distribution<double>()(random); }

struct distribution {
  const char* name;
  /// A length, as a multiple of the median.
  double (*draw)(engine& random, double sigma);
};

constexpr std::array<distribution, 5> distributions{{
    {"lognormal", [](engine& random, double sigma) { return std::exp(sigma * std::normal_distribution()(random)); }},
    {"uniform", [](engine& random, double) { return 2 * fraction(random); }},
    {"equal", [](engine&, double) { return 1.0; }},
    {"bimodal", [](engine& random, double) { return fraction(random) < 0.9 ? 1.0 : 32.0; }},
    {"zipf", [](engine& random, double) { return 0.5 / (1 - fraction(random)); }},
}};

}  // namespace

std::vector<std::string> shape_names() {
  std::vector<std::string> names;
  names.reserve(distributions.size());
  for (const distribution& known : distributions) names.emplace_back(known.name);
  return names;
}

std::vector<std::uint64_t> generate_lengths(const shape_options& shape, std::uint64_t seed) {
  const auto* const chosen = std::ranges::find(distributions, shape.name, &distribution::name);
  if (chosen == distributions.end()) throw std::invalid_argument("unknown shape: " + shape.name);
  engine random(seed);
  std::vector<std::uint64_t> lengths(shape.segments);
  for (std::uint64_t& length : lengths) {
    const double drawn = std::round(shape.median * chosen->draw(random, shape.sigma));
    length = static_cast<std::uint64_t>(std::clamp<double>(drawn, 1, shape.longest));
  }
  return lengths;
}

}  // namespace warploom::sort
