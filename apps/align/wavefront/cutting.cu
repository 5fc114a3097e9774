#include "align/wavefront/cutting.hpp"

#include <algorithm>
#include <utility>

#include "align/wavefront/tile.cuh"

namespace warploom::align {
namespace {

// Durations, in the planner's measure. A tile's warp has its scheduler to itself.
constexpr double step_duration = 5;
constexpr double large_step_duration = 12;
constexpr double tile_overhead = 250;  // from the end of one tile to the first step of the next
constexpr double planning_a_tile = 5;  // on the host

constexpr unsigned fewest_steps = 128;
constexpr unsigned most_steps = 2048;

/// A pair with its longer sequence down the rows, since a strip is taller than most tiles are wide.
struct tile_grid {
  tile_grid(const encoded_input& input, const pair_unit& pair)
      : rows(input.pairs[pair.index].query),
        columns(input.pairs[pair.index].target),
        transposed(rows.length < columns.length),
        large(pair.tiles.large) {
    if (transposed) std::swap(rows, columns);
  }

  [[nodiscard]] std::uint32_t strip_rows() const { return lanes * tile_lane_rows(large); }
  [[nodiscard]] std::uint32_t strips() const { return divide_up(rows.length, strip_rows()); }
  [[nodiscard]] std::uint32_t steps() const { return tiling{.columns = columns.length}.steps(); }

  [[nodiscard]] double tiles(unsigned tile_steps) const { return strips() * (1.0 * steps() / tile_steps + 1); }

  /// Of the longest path through its tiles.
  [[nodiscard]] double duration(unsigned tile_steps) const {
    const double path = strips() + (steps() + 1.0 * lanes * strips()) / tile_steps;
    return path * (tile_steps * (large ? large_step_duration : step_duration) + tile_overhead);
  }

  extent rows;
  extent columns;
  bool transposed;
  bool large;
};

template <class Cells>
void add_tiles(const tile_grid& grid, std::uint32_t index, unsigned tile_steps, unsigned alphabet, wavefronts& all) {
  const auto take_bytes = [&](std::size_t bytes) {
    return std::exchange(all.carried_bytes, all.carried_bytes + (bytes + 15) / 16 * 16);
  };
  constexpr std::size_t step_bytes = sizeof(typename Cells::carry);
  const std::size_t seam = take_bytes((std::size_t{grid.steps()} + lanes) * step_bytes);

  // The tiles of the strip above, of which the first that this strip needs is `above`.
  std::size_t above = 0;
  for (std::uint32_t strip = 0; strip < grid.strips(); ++strip) {
    const std::size_t above_end = strip != 0 ? all.tiles.size() : 0;
    const std::size_t first_tile = all.tiles.size();
    const std::size_t state = take_bytes(tile_layout<Cells>::strip_bytes(alphabet));
    const std::uint32_t first_end = tile_steps - std::uint64_t{strip} * lanes % tile_steps;
    for (std::uint32_t step = 0, end = first_end; step < grid.steps(); step = end, end += tile_steps) {
      end = std::min(end, grid.steps());
      if (step != 0) all.edges.push_back({all.tiles.size() - 1, all.tiles.size()});
      if (above < above_end) all.edges.push_back({above++, all.tiles.size()});
      all.tiles.push_back({.strip_state = state,
                           .seam = seam + step * step_bytes,
                           .row_start = grid.rows.start + strip * grid.strip_rows(),
                           .rows = grid.rows.length - strip * grid.strip_rows(),
                           .column_start = grid.columns.start + step,
                           .index = index,
                           .steps = static_cast<std::uint16_t>(end - step),
                           .transposed = grid.transposed,
                           .large = grid.large,
                           .starts_strip = step == 0,
                           .ends_strip = end == grid.steps(),
                           .has_strip_above = strip != 0});
    }
    // A first tile of no more steps than the lanes' stagger has nothing below it.
    above = first_tile + (first_end <= lanes ? 1 : 0);
  }
}

/// Short tiles make for a short path, and long ones for a small graph.
unsigned choose_tile_steps(const encoded_input& input, std::span<const pair_unit> pairs) {
  const auto duration = [&](unsigned tile_steps) {
    double longest = 0;
    double tiles = 0;
    for (const pair_unit& pair : pairs) {
      longest = std::max(longest, tile_grid(input, pair).duration(tile_steps));
      tiles += tile_grid(input, pair).tiles(tile_steps);
    }
    return longest + tiles * planning_a_tile;
  };
  unsigned steps = fewest_steps;
  while (steps < most_steps && duration(2 * steps) < duration(steps)) steps *= 2;
  return steps;
}

}  // namespace

wavefronts cut_pairs(const encoded_input& input, std::span<const pair_unit> pairs, unsigned tile_steps) {
  wavefronts all{.pairs = pairs.size()};
  for (const pair_unit& pair : pairs) {
    const auto add = pair.tiles.large ? add_tiles<large_cells> : add_tiles<compact_cells>;
    add(tile_grid(input, pair), pair.index, tile_steps, input.alphabet, all);
  }
  return all;
}

alignment_plan plan_alignment(const encoded_input& input, const machine& device) {
  // Tiles cost more for each cell, and time to plan, so a pair is cut only for a clear gain.
  constexpr double least_gain = 1.5;
  std::vector<pair_unit> narrow = plan_units_of_width(input, device, 1);
  const double load = load_of(narrow, device);
  const auto stays_whole = [&](const pair_unit& pair) {
    const double cut = least_gain * std::max(load, tile_grid(input, pair).duration(fewest_steps));
    return pair.duration <= cut || pair.tiles.rows == 0 || pair.tiles.columns == 0 ||
           least_duration(input, device, pair) <= cut;
  };
  const auto giants = std::ranges::stable_partition(narrow, stays_whole);
  wavefronts cut = cut_pairs(input, giants, choose_tile_steps(input, giants));
  narrow.erase(giants.begin(), giants.end());
  return {widen_units(input, device, narrow), std::move(cut)};
}

}  // namespace warploom::align
