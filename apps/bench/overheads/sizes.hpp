// The sizes that the names of the overhead cases stand for.
#pragma once

#include <cstdint>

namespace warploom::bench {

inline constexpr std::uint32_t overlapping_batches = 100'000;
inline constexpr std::uint32_t empty_units = 10'000'000;
inline constexpr std::uint32_t wide_units = 100'000;
inline constexpr std::uint32_t chain_length = 1'000;
inline constexpr std::uint32_t spawn_tree_units = 10'000'000;

/// A search of a square grid from one corner has a level for each diagonal.
inline constexpr std::uint32_t search_side = 700;
inline constexpr std::uint32_t search_levels = 2 * search_side - 1;

}  // namespace warploom::bench
