#pragma once

#include <cstdint>
#include <iosfwd>
#include <span>
#include <vector>

#include "bench/packing/stamped_launch.hpp"

namespace warploom::bench {

/// A unit's place in an SM's shared memory, and its time there since the first unit on any SM began.
struct placed_unit {
  double start_us;
  double end_us;
  std::uint32_t offset;
  std::uint32_t held_bytes;
  std::uint32_t used_bytes;
};

/// One batch as seen on a typical SM: the one with the median number of units.
struct timeline {
  std::vector<placed_unit> units;
  double total_us = 0;  ///< until the last unit on any SM ended
};

/// The last batch in a trace that WARPLOOM_TRACE wrote. Throws if it holds no unit.
timeline timeline_of_trace(std::istream& trace);

/// A launch whose blocks each held `block_bytes`. CUDA does not tell where, so a block is put in the lowest free place.
timeline timeline_of_launch(std::span<const table_unit> units, std::span<const stamp> stamps,
                            std::uint32_t block_bytes);

}  // namespace warploom::bench
