// A pair that is too long for one group is cut into tiles, each of which one warp sweeps.
//
// A tile is some steps of one strip. Its lanes take up where those of the tile before left off, one column behind each
// other, so it is a parallelogram. Each strip's tiles start `lanes` steps left of those above. A tile then needs only
// the one before it and the one above it.
#pragma once

#include <cstdint>

#include "align/kernel/pair_unit.hpp"

namespace warploom::align {

/// Few rows a lane keep the path through the matrix short, and that sets the time.
__host__ __device__ constexpr unsigned tile_lane_rows(bool large) { return large ? 4 : 8; }

struct tile_unit {
  // In bytes, within the memory that carries results from tile to tile.
  std::uint64_t strip_state;
  std::uint64_t seam;  ///< from its first step on

  std::uint32_t row_start;     ///< of its strip, in the array of all letters
  std::uint32_t rows;          ///< from there to the end of the sequence
  std::uint32_t column_start;  ///< of its first step
  std::uint32_t index;         ///< of its pair's score
  std::uint16_t steps;
  bool transposed;
  bool large;
  bool starts_strip;
  bool ends_strip;
  bool has_strip_above;
};

}  // namespace warploom::align
