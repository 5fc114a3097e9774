// The local alignment of one pair by one group of warps. Warploom and its rivals all run this body.
#pragma once

#include <cuda/functional>

#include <cstdint>

#include "align/kernel/pair_unit.hpp"
#include "align/kernel/strip.cuh"

namespace warploom::align {

/// Writes this lane's part of a strip's profile, which only this lane reads.
template <class Cells>
__host__ __device__ __forceinline__ void build_profile(std::uint32_t* profile, const alignment_arguments& arguments,
                                                       const pair_unit& pair, std::uint32_t first_row,
                                                       unsigned lane_rows, unsigned lane) {
  constexpr unsigned bits = 32 / Cells::word_rows;
  const std::int32_t* const table = arguments.tables + (pair.tiles.transposed ? table_side * table_side : 0);
  const unsigned words = divide_up(lane_rows, Cells::word_rows);

  WARPLOOM_APP_NO_UNROLL
  for (unsigned word = 0; word < words; ++word) {
    unsigned row_letters[Cells::word_rows];
    for (unsigned part = 0; part < Cells::word_rows; ++part) {
      const std::uint32_t row = first_row + lane * lane_rows + word * Cells::word_rows + part;
      row_letters[part] = arguments.letters[pair.row_start + (row < pair.tiles.rows ? row : pair.tiles.rows)];
    }
    for (unsigned letter = 0; letter < arguments.alphabet; ++letter) {
      std::uint32_t packed = 0;
      for (unsigned part = 0; part < Cells::word_rows; ++part) {
        packed |= (table[letter * table_side + row_letters[part]] & (~0U >> (32 - bits))) << (part * bits);
      }
      profile[(letter * lanes + lane) * words + word] = packed;
    }
  }
}

template <class Cells, class Group>
__host__ __device__ __forceinline__ void align_with(Group& g, const alignment_arguments& arguments,
                                                    const pair_unit& pair) {
  const tiling tiles = pair.tiles;
  const unsigned lane = g.warp().thread_rank();
  const std::uint32_t warp_words = profile_words<Cells>(tiles, arguments.alphabet);
  profile_quad* const profiles = g.template shared<profile_quad>(warp_words / 4 * tiles.warps).data();
  auto* const profile = reinterpret_cast<std::uint32_t*>(profiles) + warp_words * g.warp_rank();
  auto* const seam = g.template shared<seam_block<Cells>>(tiles.seam_blocks()).data();
  auto* const warp_bests = g.template shared<std::int64_t>(tiles.warps).data();

  // No strip writes the seam's last columns. They lie beyond the matrix, but stale values could pass for a best score.
  if (tiles.strips > 1 && g.thread_rank() < lanes / block_steps) seam[tiles.seam_blocks() - 1 - lane] = {};

  typename Cells::score best = 0;
  std::uint32_t barriers = 0;  // passed so far; may wrap around
  const auto wait_until = [&](std::uint64_t count) {
    WARPLOOM_APP_NO_UNROLL
    for (; barriers != static_cast<std::uint32_t>(count); ++barriers) g.sync();
  };
  for (std::uint32_t index = g.warp_rank(); index < tiles.strips; index += tiles.warps) {
    const std::uint32_t first_band = tiles.first_band(index);
    const std::uint32_t bands = tiles.first_band(index + 1) - first_band;
    build_profile<Cells>(profile, arguments, pair, first_band * band_rows, bands * band_lane_rows, lane);
    wait_until(tiles.start_of(index));

    const strip<Cells> work{.profile = profile,
                            .letter_stride = divide_up(bands * band_lane_rows, Cells::word_rows) * lanes * 4,
                            .column_letters = arguments.letters + pair.column_start,
                            .seam = seam,
                            .has_strip_above = index > 0,
                            .has_strip_below = index + 1 < tiles.strips,
                            .steps = tiles.steps(),
                            .gap_open = arguments.gap_open,
                            .gap_extend = arguments.gap_extend};
    best = cuda::maximum<>{}(best, sweep(g, work, bands));
    barriers += tiles.chunks();
  }
  wait_until(tiles.barriers());

  best = g.warp().reduce(best, cuda::maximum<>{});
  if (lane == 0) warp_bests[g.warp_rank()] = best;
  g.sync();
  if (g.thread_rank() == 0) {
    std::int64_t result = 0;
    WARPLOOM_APP_NO_UNROLL
    for (unsigned warp = 0; warp < tiles.warps; ++warp) result = cuda::maximum<>{}(result, warp_bests[warp]);
    arguments.scores[pair.index] = result;
  }
}

/// `g` has `pair.tiles.warps` warps and `pair.shared_bytes` of shared memory.
template <class Group>
__host__ __device__ __forceinline__ void align_pair(Group& g, const alignment_arguments& arguments,
                                                    const pair_unit& pair) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(arguments.letters));
  __builtin_assume(__isGlobal(arguments.tables));
#endif
  if (pair.tiles.large) {
    align_with<large_cells>(g, arguments, pair);
  } else {
    align_with<compact_cells>(g, arguments, pair);
  }
}

}  // namespace warploom::align
