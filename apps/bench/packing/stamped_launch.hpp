#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bench/packing/workloads.hpp"

namespace warploom::bench {

/// When and where a unit ran.
struct stamp {
  std::uint64_t start_ns;
  std::uint64_t end_ns;
  std::uint32_t sm;
};

struct launch_shape {
  std::uint32_t blocks;
  std::uint32_t warps;  ///< of a block
  std::uint32_t words;  ///< of shared memory for each warp
};

/// The stamps are those of the last run, for which the caches are warm.
inline constexpr std::uint32_t stamped_runs = 2;

/// Runs the units `stamped_runs` times in a launch whose warps take them in turn. Returns a stamp for each unit.
std::vector<stamp> stamped_launch(std::span<const table_unit> units, launch_shape launch, std::uint32_t* sums);

}  // namespace warploom::bench
