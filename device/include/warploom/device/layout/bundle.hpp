// The narrow units of a batch, as its task's bytes describe them.
#pragma once

#include <warploom/device/base/config.hpp>

namespace warploom::detail {

/// A bundle is the 2^`shift` neighbouring narrow units that one warp runs. The last may have fewer.
WARPLOOM_FN constexpr u32 bundles_for(u32 units, u32 shift) {
  return static_cast<u32>(divide_up(u64{units}, u64{1} << shift));
}

/// Comes before a narrow task, wherever that is copied. Only the loop that runs a bundle knows of its units: to queues
/// and counters, the batch has one unit of one warp for each bundle.
struct bundle_header {
  static constexpr u32 ask_needs = ~0U;

  const std::byte* units = nullptr;  ///< null if each unit is its own index
  const u32* bytes = nullptr;        ///< of each unit, if the host has found that they differ
  u32 even_bytes = ask_needs;        ///< of every unit, if the host has found that they do not
  u32 count = 0;                     ///< of units; the device lowers it to a `count_source`'s
  u32 largest_bytes = 0;             ///< that a unit may need
  u16 round_pages = 0;               ///< units that need more than this together take turns
  u8 shift = 0;
  bool spawned = false;
};

}  // namespace warploom::detail
