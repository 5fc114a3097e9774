#pragma once

#include <cstdint>

#include "align/kernel/tiling.hpp"

namespace warploom::align {

/// The side of a table of substitution scores: room for A to Z, * and the padding letter.
inline constexpr unsigned table_side = 32;
/// Padding letters before and after each sequence: the lanes' stagger, a rounded-up block and a prefetched one.
inline constexpr unsigned padding_letters = lanes + 2 * block_steps;

/// One pair, as the device sees it.
struct pair_unit {
  tiling tiles;
  std::uint32_t row_start;  ///< in the array of all letters
  std::uint32_t column_start;
  std::uint32_t index;  ///< where its score goes
  std::uint32_t shared_bytes;
  float duration;  ///< an estimate, in no particular unit
};

/// What all pairs share.
struct alignment_arguments {
  const std::uint8_t* letters;
  const std::int32_t* tables;  ///< scores by target letter and query letter, then the same transposed
  std::int64_t* scores;
  std::uint32_t alphabet;  ///< letters in use, the padding letter included
  std::int32_t gap_open;
  std::int32_t gap_extend;
};

}  // namespace warploom::align
