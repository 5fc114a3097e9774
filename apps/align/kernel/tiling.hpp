// How one pair's matrix is cut up among warps and lanes. Host and device share this arithmetic.
//
// Rows are cut into strips. A warp sweeps a strip from left to right: each lane keeps a few rows in registers and
// runs one column behind the lane above it. The row under a strip, its seam, waits in shared memory for the next
// strip. Several warps sweep consecutive strips at once, and meet at a barrier after every chunk of columns.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace warploom::align {

inline constexpr unsigned lanes = 32;
inline constexpr unsigned widest_group = 16;  ///< warps; more would leave a lane too few registers for its rows

// Each height of strip has its own loop, unrolled over a block of columns, and an SM runs all of them at once.
// Finer bands or longer blocks save instructions, but lose more than that once the loops outgrow the instruction cache.
inline constexpr unsigned band_lane_rows = 4;  ///< a strip is a whole number of bands, each this many rows a lane
inline constexpr unsigned band_rows = band_lane_rows * lanes;
inline constexpr unsigned most_strip_bands = 4;

inline constexpr unsigned block_steps = 2;   ///< columns between two accesses to the seam
inline constexpr unsigned chunk_steps = 32;  ///< columns between two barriers
/// The last lane trails the first by a chunk, so a strip must stay two chunks behind the strip above it.
inline constexpr unsigned lag_chunks = 2;

__host__ __device__ constexpr std::uint32_t divide_up(std::uint32_t a, std::uint32_t b) { return (a + b - 1) / b; }

struct tiling {
  std::uint32_t rows;
  std::uint32_t columns;
  std::uint32_t strips;
  std::uint8_t warps;
  bool transposed;  ///< the rows are the target's letters
  bool large;       ///< scores need `large_cells`, and a strip is one band

  [[nodiscard]] __host__ __device__ std::uint32_t bands() const { return rows == 0 ? 1 : divide_up(rows, band_rows); }
  /// Bands are dealt evenly, the odd ones to the first strips.
  [[nodiscard]] __host__ __device__ std::uint32_t first_band(std::uint32_t strip) const {
    const std::uint32_t odd = bands() % strips;
    return strip * (bands() / strips) + (strip < odd ? strip : odd);
  }
  /// The rows that a lane holds in the tallest strip.
  [[nodiscard]] __host__ __device__ std::uint32_t lane_rows() const {
    return divide_up(bands(), strips) * band_lane_rows;
  }

  /// Steps until the last lane has handed on the last column.
  [[nodiscard]] __host__ __device__ std::uint32_t steps() const {
    return divide_up(columns + lanes, block_steps) * block_steps;
  }
  [[nodiscard]] __host__ __device__ std::uint32_t chunks() const { return divide_up(steps(), chunk_steps); }
  /// How many barriers pass before a strip starts. It waits for its warp, and for the strip above.
  [[nodiscard]] __host__ __device__ std::uint64_t start_of(std::uint32_t strip) const {
    const std::uint64_t round = chunks() > warps * lag_chunks ? chunks() : warps * lag_chunks;
    return strip / warps * round + strip % warps * lag_chunks;
  }
  [[nodiscard]] __host__ __device__ std::uint64_t barriers() const { return start_of(strips - 1) + chunks(); }

  /// The seam's length in blocks. It starts `lanes` columns left of the matrix, where the last lane starts.
  [[nodiscard]] __host__ __device__ std::uint32_t seam_blocks() const {
    return strips > 1 ? (steps() + lanes) / block_steps : 0;
  }
};

}  // namespace warploom::align
