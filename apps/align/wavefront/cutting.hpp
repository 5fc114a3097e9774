// Which pairs become wavefronts of tiles, and how.
#pragma once

#include <span>
#include <vector>

#include <warploom/warploom.hpp>

#include "align/engine/planner.hpp"
#include "align/wavefront/tile_unit.hpp"

namespace warploom::align {

/// The tiles of some pairs, and what each must wait for.
struct wavefronts {
  std::size_t pairs = 0;
  std::vector<tile_unit> tiles;
  std::vector<edge> edges;
  std::size_t carried_bytes = 0;  ///< zeroed memory, in which they hand on their results
};

/// Cuts each pair into tiles of so many steps, a multiple of `lanes`. No sequence may be empty.
wavefronts cut_pairs(const encoded_input& input, std::span<const pair_unit> pairs, unsigned tile_steps);

/// All the pairs of an input: each is a unit, or else cut.
struct alignment_plan {
  std::vector<pair_unit> whole;
  wavefronts cut;
};

/// Cuts the pairs that would run long after all others, on one SM each.
alignment_plan plan_alignment(const encoded_input& input, const machine& device);

}  // namespace warploom::align
