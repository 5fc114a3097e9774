#include "sort/ragged_array.hpp"

#include <algorithm>
#include <random>
#include <stdexcept>
#include <string>

namespace warploom::sort {

ragged_array random_keys(std::span<const std::uint64_t> lengths, std::uint64_t seed) {
  ragged_array array;
  for (const std::uint64_t length : lengths) {
    if (length > static_cast<std::uint64_t>(INT32_MAX - array.offsets.back())) {
      throw std::length_error("the segments hold more than " + std::to_string(INT32_MAX) + " keys");
    }
    array.offsets.push_back(array.offsets.back() + static_cast<std::int32_t>(length));
  }
  array.keys.resize(array.offsets.back());
  std::ranges::generate(array.keys, std::mt19937_64(seed));
  return array;
}

ragged_array sorted_on_host(ragged_array array) {
  for (std::size_t i = 0; i < array.segments(); ++i) {
    std::sort(array.keys.begin() + array.offsets[i], array.keys.begin() + array.offsets[i + 1]);
  }
  return array;
}

}  // namespace warploom::sort
