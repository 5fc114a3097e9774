// How many units an SM holds at once, worked out from its limits.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace warploom::info {

/// `count` units that each need `bytes` of shared memory.
struct unit_size {
  std::uint64_t bytes;
  std::uint64_t count;
};

/// Reads SIZE or SIZExCOUNT, such as 512, 1.5K or 48KiBx100. Throws `app::usage_error`.
unit_size parse_unit_size(std::string_view text);

/// What bounds an ordinary launch.
struct sm_limits {
  std::uint64_t sm_bytes;
  std::uint64_t block_bytes;     ///< the most that one block can opt in to
  std::uint64_t reserved_bytes;  ///< what the driver adds to each block
  unsigned blocks;
  unsigned warps;
};

/// What bounds Warploom.
struct arena_limits {
  std::uint64_t bytes;
  unsigned warps;
};

// `sizes` is not empty, and each unit has `warps` warps. Both return zero if the largest unit does not fit.

/// With one block a unit, each as large as the largest.
double units_with_max_size_launch(const sm_limits& sm, std::span<const unit_size> sizes, unsigned warps);

/// With a slab of its own size for each unit. An upper bound: it takes the units to run equally long, and to leave no
/// holes in the arena.
double units_with_warploom(const arena_limits& arena, std::span<const unit_size> sizes, unsigned warps);

}  // namespace warploom::info
