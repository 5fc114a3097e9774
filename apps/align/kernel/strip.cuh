// One warp's sweep over one strip: the inner loop of the alignment.
#pragma once

#include <cstddef>
#include <cstdint>

#include "align/kernel/cells.cuh"
#include "align/kernel/tiling.hpp"
#include "common/device_math.cuh"

namespace warploom::align {

/// What one lane needs to sweep a strip.
template <class Cells>
struct strip {
  /// For each letter and lane, that letter's scores against the lane's rows. Lanes never share a bank.
  const std::uint32_t* profile;
  /// Bytes from one letter's scores to the next's. As a variable it costs one multiply-add, as a constant three steps.
  std::uint32_t letter_stride;
  /// Has padding on both sides, which scores nothing: lanes outside the matrix need no special case.
  const std::uint8_t* column_letters;
  seam_block<Cells>* seam;
  bool has_strip_above;
  bool has_strip_below;
  std::uint32_t steps;
  int gap_open;
  int gap_extend;
};

/// One lane's part of the current column, in registers.
template <class Cells, unsigned Rows>
class lane_column {
 public:
  using score = typename Cells::score;
  using carry = typename Cells::carry;

  static constexpr unsigned words = divide_up(Rows, Cells::word_rows);
  struct alignas(words % 4 == 0 ? 16 : words % 2 == 0 ? 8 : 4) substitutions {
    std::uint32_t word[words];
  };

  /// Moves one column to the right by Gotoh's recurrence, and returns the carry for the lane below.
  __host__ __device__ __forceinline__ carry advance(carry above, substitutions letter, score open, score extend) {
    score diagonal = corner_;
    score gap_down = Cells::gap_of(above);
    corner_ = Cells::cell_of(above);
    WARPLOOM_APP_UNROLL
    for (unsigned row = 0; row < Rows; ++row) {
      const score matched = Cells::add_part(diagonal, letter.word[row / Cells::word_rows], row % Cells::word_rows);
      diagonal = cells_[row];
      cells_[row] = Cells::max(matched, gaps_right_[row], gap_down);
      const score opened = Cells::subtract_or_zero(cells_[row], open);
      gaps_right_[row] = Cells::add_max(gaps_right_[row], -extend, opened);
      gap_down = Cells::add_max(gap_down, -extend, opened);
      if (row % 2 == 1) best_ = Cells::max(best_, cells_[row - 1], cells_[row]);
    }
    return Cells::pack(cells_[Rows - 1], gap_down);
  }

  [[nodiscard]] __host__ __device__ score best() const { return best_; }

 private:
  static_assert(Rows % 2 == 0, "the best score takes in two rows at a time");

  // Gaps never score below zero. That gives the cells their floor of zero, and changes no other cell.
  score cells_[Rows]{};
  score gaps_right_[Rows]{};
  score corner_ = 0;  // the cell above the first row
  score best_ = 0;
};

/// All that a lane takes from one step to the next.
template <class Cells, unsigned Rows>
struct alignas(16) sweep_state {
  lane_column<Cells, Rows> column;
  typename Cells::carry carry{};
};

/// Takes `state` through the strip's steps. Calls `g.sync()` after each chunk of columns.
template <class Cells, unsigned Rows, class Group>
__host__ __device__ __forceinline__ void sweep_on(Group& g, const strip<Cells>& work, sweep_state<Cells, Rows>& state) {
  using column_type = lane_column<Cells, Rows>;
  using substitutions = typename column_type::substitutions;
  auto warp = g.warp();
  const unsigned lane = warp.thread_rank();
  const bool reads_seam = lane == 0 && work.has_strip_above;
  const bool writes_seam = lane == lanes - 1 && work.has_strip_below;
  const auto* const profile = reinterpret_cast<const std::byte*>(work.profile + lane * column_type::words);
  const std::uint8_t* next_letters = work.column_letters - lane;
  seam_block<Cells>* seam = work.seam;

  auto& [column, carry] = state;
  seam_block<Cells> above{};
  unsigned letters[block_steps];  // fetched a block ahead, since they come from global memory
  WARPLOOM_APP_UNROLL
  for (unsigned i = 0; i < block_steps; ++i) letters[i] = next_letters[i];

  WARPLOOM_APP_NO_UNROLL
  for (std::uint32_t step = 0; step < work.steps;) {
    const std::uint32_t chunk_end = step + chunk_steps < work.steps ? step + chunk_steps : work.steps;
    WARPLOOM_APP_NO_UNROLL
    for (; step < chunk_end; step += block_steps, ++seam) {
      if (reads_seam) above = seam[lanes / block_steps];
      next_letters += block_steps;
      seam_block<Cells> below;
      WARPLOOM_APP_UNROLL
      for (unsigned i = 0; i < block_steps; ++i) {
        const auto letter = *reinterpret_cast<const substitutions*>(profile + letters[i] * work.letter_stride);
        letters[i] = next_letters[i];
        below.carries[i] = carry;
        carry = warp.shfl_up(carry, 1);
        carry = column.advance(lane == 0 ? above.carries[i] : carry, letter, work.gap_open, work.gap_extend);
      }
      if (writes_seam) *seam = below;
    }
    g.sync();
  }
}

/// Sweeps a whole strip of `bands`, and returns the best score in this lane's rows.
template <class Cells, unsigned MostBands = Cells::most_bands, class Group>
__host__ __device__ __forceinline__ typename Cells::score sweep(Group& g, const strip<Cells>& work, unsigned bands) {
  if constexpr (MostBands > 1) {
    if (bands < MostBands) return sweep<Cells, MostBands - 1>(g, work, bands);
  }
  sweep_state<Cells, MostBands * band_lane_rows> state;
  sweep_on(g, work, state);
  return state.column.best();
}

}  // namespace warploom::align
