// One warp's sweep over one tile.
#pragma once

#include <warploom/warploom.cuh>

#include "align/kernel/smith_waterman.cuh"
#include "align/wavefront/tile_unit.hpp"

namespace warploom::align {

template <class Cells>
struct tile_layout {
  static constexpr unsigned lane_rows = tile_lane_rows(std::is_same_v<Cells, large_cells>);
  static constexpr unsigned letter_quads = lanes * lane_rows / Cells::word_rows / 4;
  using lane_state = sweep_state<Cells, lane_rows>;

  /// Its letters reach from the last lane's first column to the first lane's look ahead.
  __host__ __device__ static unsigned letters(unsigned steps) { return lanes + steps + block_steps; }
  __host__ __device__ static unsigned seam_blocks(unsigned steps) { return (lanes + steps) / block_steps; }

  __host__ __device__ static std::size_t shared_bytes(unsigned steps, unsigned alphabet) {
    return bytes_for<profile_quad, seam_block<Cells>, std::uint8_t>(alphabet * letter_quads, seam_blocks(steps),
                                                                    letters(steps));
  }

  /// A strip keeps its profile, and then each lane's state.
  static std::size_t strip_bytes(unsigned alphabet) {
    return bytes_for<profile_quad, lane_state>(alphabet * letter_quads, lanes);
  }
};

/// Copies by all lanes, with several loads in flight: a tile waits for little else.
template <class T>
__host__ __device__ __forceinline__ void copy_by_lanes(T* to, const T* from, unsigned count, unsigned lane) {
  constexpr unsigned at_once = 4;
  WARPLOOM_APP_NO_UNROLL
  for (unsigned first = lane; first < count; first += at_once * lanes) {
    T loaded[at_once];
    for (unsigned i = 0; i < at_once; ++i) loaded[i] = from[first + i * lanes < count ? first + i * lanes : first];
    for (unsigned i = 0; i < at_once; ++i) {
      if (first + i * lanes < count) to[first + i * lanes] = loaded[i];
    }
  }
}

template <class Cells>
__host__ __device__ __forceinline__ void sweep_tile(group& g, const alignment_arguments& arguments, std::byte* carried,
                                                    const tile_unit& tile) {
  using layout = tile_layout<Cells>;
  constexpr unsigned lag_blocks = lanes / block_steps;
  const unsigned lane = g.warp().thread_rank();
  const unsigned quads = arguments.alphabet * layout::letter_quads;
  profile_quad* const profile = g.shared<profile_quad>(quads).data();
  seam_block<Cells>* const seam = g.shared<seam_block<Cells>>(layout::seam_blocks(tile.steps)).data();
  std::uint8_t* const letters = g.shared<std::uint8_t>(layout::letters(tile.steps)).data();
  auto* const kept_profile = reinterpret_cast<profile_quad*>(carried + tile.strip_state);
  auto* const kept_seam = reinterpret_cast<seam_block<Cells>*>(carried + tile.seam);
  auto& kept_state = reinterpret_cast<typename layout::lane_state*>(kept_profile + quads)[lane];

  typename layout::lane_state state{};
  if (tile.starts_strip) {
    const pair_unit rows{.tiles = {.rows = tile.rows, .transposed = tile.transposed}, .row_start = tile.row_start};
    build_profile<Cells>(reinterpret_cast<std::uint32_t*>(kept_profile), arguments, rows, 0, layout::lane_rows, lane);
    g.sync();
  } else {
    state = kept_state;
  }
  copy_by_lanes(profile, kept_profile, quads, lane);
  copy_by_lanes(seam + lag_blocks, kept_seam + lag_blocks, tile.steps / block_steps, lane);
  copy_by_lanes(letters, arguments.letters + (tile.column_start - lanes), layout::letters(tile.steps), lane);
  g.sync();

  const strip<Cells> work{.profile = reinterpret_cast<const std::uint32_t*>(profile),
                          .letter_stride = layout::letter_quads * sizeof(profile_quad),
                          .column_letters = letters + lanes,
                          .seam = seam,
                          .has_strip_above = tile.has_strip_above,
                          .has_strip_below = true,
                          .steps = tile.steps,
                          .gap_open = arguments.gap_open,
                          .gap_extend = arguments.gap_extend};
  sweep_on(g, work, state);

  copy_by_lanes(kept_seam, seam, tile.steps / block_steps, lane);
  if (!tile.ends_strip) {
    kept_state = state;
    return;
  }
  const std::int64_t best = g.warp().reduce(state.column.best(), cuda::maximum<>{});
  if (lane == 0) atomic_max(arguments.scores + tile.index, best);
}

struct align_tiles {
  using unit = tile_unit;
  static constexpr bool portable = true;

  alignment_arguments arguments;
  std::byte* carried;

  __host__ __device__ demand needs(const unit& tile) const {
    return {.shared_bytes = tile.large ? tile_layout<large_cells>::shared_bytes(tile.steps, arguments.alphabet)
                                       : tile_layout<compact_cells>::shared_bytes(tile.steps, arguments.alphabet),
            .cost = tile.steps};
  }

  __host__ __device__ void operator()(group& g, const unit& tile) const {
    tile.large ? sweep_tile<large_cells>(g, arguments, carried, tile)
               : sweep_tile<compact_cells>(g, arguments, carried, tile);
  }
};

}  // namespace warploom::align
