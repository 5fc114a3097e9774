// The work of the ordinary suite and of the scenarios: ragged rows of words in global memory.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace warploom::bench {

/// A unit. It takes `words` words of shared memory.
struct row {
  std::uint32_t id;     ///< where its checksum goes
  std::uint32_t first;  ///< where it starts in the input and the output
  std::uint32_t words;

  friend bool operator==(const row&, const row&) = default;
};

/// 48 KB, which a block can have without opting in to more.
inline constexpr std::uint32_t most_row_words = 12 * 1024;

/// How the rows' lengths are distributed, in words.
enum class row_sizes {
  small,      ///< uniform, 13 to 256
  lognormal,  ///< 8 + 256 exp(1.1 N(0,1))
  equal,      ///< 4,096
};

/// Row i has id i, and starts where the one before ends. The same seed gives the same rows.
std::vector<row> make_rows(row_sizes sizes, std::uint32_t count, std::uint64_t seed);

/// What a unit does with its row: see bodies.cuh and held_out_bodies.cuh.
enum class row_body {
  reverse,
  gather,
  lookup,
  distinct,
  relax,
  moments,
  filter,
  intersect,
  group_by,
  softmax,
  scan,
  roots
};

/// In the order of `row_body`.
inline constexpr std::array row_body_names{"reverse", "gather", "lookup", "distinct", "relax", "moments"};
/// Those that follow.
inline constexpr std::array held_out_body_names{"filter", "intersect", "group-by", "softmax", "scan", "roots"};

/// The device memory that a batch's units share.
struct row_arrays {
  const std::uint32_t* input;
  const std::uint32_t* table;
  std::uint32_t* output;
  std::uint32_t* sums;
};

}  // namespace warploom::bench
