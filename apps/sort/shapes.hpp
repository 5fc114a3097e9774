// Seeded distributions of segment lengths.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warploom::sort {

struct shape_options {
  std::string name = "lognormal";
  unsigned segments = 10'000;
  unsigned median = 350;  ///< keys in a segment
  double sigma = 0.8;     ///< of the logarithm; lognormal only
  unsigned longest = 24'000;
};

std::vector<std::string> shape_names();

/// Lengths from 1 to `shape.longest`. Throws std::invalid_argument for an unknown name.
std::vector<std::uint64_t> generate_lengths(const shape_options& shape, std::uint64_t seed);

}  // namespace warploom::sort
