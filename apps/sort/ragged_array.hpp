// The array that warploom-sort works on, and the plain host code that makes and checks one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace warploom::sort {

/// Segments of keys, end to end. Segment i is `keys[offsets[i], offsets[i + 1])`.
struct ragged_array {
  std::vector<std::int32_t> offsets{0};
  std::vector<std::uint32_t> keys;

  [[nodiscard]] std::size_t segments() const { return offsets.size() - 1; }
  bool operator==(const ragged_array&) const = default;
};

/// Where one segment lies among the keys.
struct key_range {
  std::uint32_t first;
  std::uint32_t count;
};

/// Part of a segment that is too long to sort at once.
struct giant_run {
  key_range segment;
  std::uint32_t start;  ///< within that
};

/// Seeded, uniformly random keys. Throws std::length_error if there would be 2^31 or more.
ragged_array random_keys(std::span<const std::uint64_t> lengths, std::uint64_t seed);

/// The reference: std::sort on each segment.
ragged_array sorted_on_host(ragged_array array);

}  // namespace warploom::sort
