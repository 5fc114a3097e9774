#pragma once

#include <cstddef>
#include <vector>

#include "align/engine/encoding.hpp"
#include "align/kernel/pair_unit.hpp"

namespace warploom::align {

/// What the planner needs to know about the device.
struct machine {
  std::size_t resident_warps;
  unsigned max_warps;
  std::size_t max_shared_bytes;
};

/// Turns each pair into a unit. One warp a pair is the most efficient, so a pair gets more only if it would otherwise
/// end the batch alone. A unit exceeds `max_shared_bytes` only if no tiling of its width fits.
std::vector<pair_unit> plan_units(const encoded_input& input, const machine& device);

/// The same with `warps` for every pair.
std::vector<pair_unit> plan_units_of_width(const encoded_input& input, const machine& device, unsigned warps);

/// As `plan_units`, for some pairs that have one warp each so far.
std::vector<pair_unit> widen_units(const encoded_input& input, const machine& device,
                                   const std::vector<pair_unit>& narrow);

/// That of such a pair at its best width.
float least_duration(const encoded_input& input, const machine& device, const pair_unit& narrow);

/// How long the units would take if they kept every warp busy.
double load_of(const std::vector<pair_unit>& units, const machine& device);

}  // namespace warploom::align
