// The arithmetic of a cell, in two sizes. A lane hands the lane below a `carry`: the score of its last row, and the
// score of the best vertical gap that reaches the next row.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

#include "align/kernel/tiling.hpp"

namespace warploom::align {

/// 32-bit scores, from a matrix of bytes. Each function is one instruction on a GPU with DPX.
struct compact_cells {
  using score = std::int32_t;
  /// The score times 256, plus the gap's distance below it, which is at most the cost of opening a gap.
  using carry = std::int32_t;

  static constexpr std::int64_t largest_score = 8'000'000;  ///< 257 times this fits 31 bits
  static constexpr int largest_step = 127;                  ///< of a substitution or a gap, either way
  static constexpr unsigned word_rows = 4;  ///< rows whose substitution scores share a word of the profile
  static constexpr unsigned most_bands = most_strip_bands;

  /// `base` plus `sign` times one signed byte of `word`. As a dot product it needs no unpacking, and it runs on the
  /// multiplier, which leaves the integer unit to the maxima.
  __host__ __device__ static score add_part(score base, std::uint32_t word, unsigned part, int sign = 1) {
#ifdef __CUDA_ARCH__
    return __dp4a(static_cast<int>(word), static_cast<int>((sign & 0xFFU) << (8 * part)), base);
#else
    return base + sign * static_cast<std::int8_t>(word >> (8 * part));
#endif
  }
  /// max(a - b, 0) for a and b in [0, 2^23). Those are the bits of subnormal floats, whose difference is exact, so this
  /// can run on the floating-point unit, which has nothing else to do.
  __host__ __device__ static score subtract_or_zero(score a, score b) {
#ifdef __CUDA_ARCH__
    float difference = 0;
    asm("sub.sat.f32 %0, %1, %2;" : "=f"(difference) : "f"(__int_as_float(a)), "f"(__int_as_float(b)));
    return __float_as_int(difference);
#else
    return a > b ? a - b : 0;
#endif
  }
  __host__ __device__ static score add_max(score a, score b, score c) {
#ifdef __CUDA_ARCH__
    return __viaddmax_s32(a, b, c);
#else
    return std::max(a + b, c);
#endif
  }
  __host__ __device__ static score max(score a, score b, score c) {
#ifdef __CUDA_ARCH__
    return __vimax3_s32(a, b, c);
#else
    return std::max({a, b, c});
#endif
  }

  __host__ __device__ static carry pack(score cell, score gap) { return cell * 257 - gap; }
  __host__ __device__ static score cell_of(carry packed) { return packed >> 8; }
  __host__ __device__ static score gap_of(carry packed) { return add_part(cell_of(packed), packed, 0, -1); }
};

/// 64-bit scores, for the pairs that could overflow `compact_cells`.
struct large_cells {
  using score = std::int64_t;
  struct carry {
    score cell;
    score gap;
  };

  static constexpr unsigned word_rows = 1;
  static constexpr unsigned most_bands = 1;

  __host__ __device__ static score add_part(score base, std::uint32_t word, unsigned /*part*/) {
    return base + static_cast<std::int32_t>(word);
  }
  __host__ __device__ static score subtract_or_zero(score a, score b) { return a > b ? a - b : 0; }
  __host__ __device__ static score add_max(score a, score b, score c) { return a + b > c ? a + b : c; }
  __host__ __device__ static score max(score a, score b, score c) { return add_max(add_max(a, 0, b), 0, c); }

  __host__ __device__ static carry pack(score cell, score gap) { return {cell, gap}; }
  __host__ __device__ static score cell_of(carry packed) { return packed.cell; }
  __host__ __device__ static score gap_of(carry packed) { return packed.gap; }
};

/// The carries of consecutive columns, moved to and from the seam in one access.
template <class Cells>
struct alignas(8) seam_block {
  typename Cells::carry carries[block_steps];
};

/// Aligns the profiles, so that a lane can read four words at once.
struct alignas(16) profile_quad {
  std::uint32_t words[4];
};

/// The words of one warp's profile: the score of each letter against each row of its strip.
template <class Cells>
__host__ __device__ std::uint32_t profile_words(const tiling& tiles, std::uint32_t alphabet) {
  return alphabet * lanes * divide_up(tiles.lane_rows(), Cells::word_rows);
}

}  // namespace warploom::align
