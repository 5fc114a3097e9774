#include "align/engine/planner.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "align/kernel/cells.cuh"

namespace warploom::align {
namespace {

// Durations count the time of one row of one lane. These are rough, mostly from the kernel's instruction counts.
constexpr float step_overhead_rows = 1.5F;
constexpr float profile_steps = 8;
constexpr float large_cells_slowdown = 8;
constexpr float spill_slowdown = 1.2F;

/// No pair should take more than this share of the time that the batch needs on a full device.
constexpr double longest_share = 0.85;

float duration_of(const tiling& tiles) {
  const auto steps = static_cast<float>(tiles.start_of(tiles.strips - 1) * chunk_steps + tiles.steps());
  const float lane_rows = static_cast<float>(tiles.bands() * band_lane_rows) / static_cast<float>(tiles.strips);
  return (steps + profile_steps * static_cast<float>(divide_up(tiles.strips, tiles.warps))) *
         (lane_rows + step_overhead_rows) * (tiles.large ? large_cells_slowdown : 1);
}

/// What `align_with` takes from its group.
template <class Cells>
std::uint32_t shared_bytes_of(const tiling& tiles, std::uint32_t alphabet) {
  const std::size_t warp_bytes = profile_words<Cells>(tiles, alphabet) * sizeof(std::uint32_t) + sizeof(std::int64_t);
  const std::size_t bytes = tiles.seam_blocks() * sizeof(seam_block<Cells>) + tiles.warps * warp_bytes;
  return static_cast<std::uint32_t>(std::min<std::size_t>(bytes, std::numeric_limits<std::uint32_t>::max()));
}

class planner {
 public:
  planner(const encoded_input& input, const machine& device) : input_(input), device_(device) {
    const auto [worst, best] = std::minmax_element(input.tables.begin(), input.tables.end());
    best_substitution_ = *best;
    steps_fit_bytes_ = std::max({-*worst, *best, input.gap_open}) <= compact_cells::largest_step;
  }

  /// The quickest tiling for this many warps.
  [[nodiscard]] pair_unit with_width(std::uint32_t index, unsigned warps) const {
    const pair_unit upright = oriented(index, warps, false);
    const pair_unit transposed = oriented(index, warps, true);
    return is_better(transposed, upright) ? transposed : upright;
  }

  /// The narrowest tiling that takes at most `limit`, or else the quickest of all.
  [[nodiscard]] pair_unit within(const pair_unit& narrow, double limit) const {
    pair_unit best = narrow;
    for (unsigned warps = 1; warps < device_.max_warps && best.duration > limit;) {
      warps = std::min(2 * warps, device_.max_warps);
      // A wide group that spills can beat a narrow one that fits.
      if (const pair_unit wider = with_width(narrow.index, warps); wider.duration < best.duration) best = wider;
    }
    return best;
  }

 private:
  [[nodiscard]] bool spills(const pair_unit& unit) const { return unit.shared_bytes > device_.max_shared_bytes; }

  [[nodiscard]] bool is_better(const pair_unit& a, const pair_unit& b) const {
    return std::pair(spills(a), a.duration) < std::pair(spills(b), b.duration);
  }

  /// Takes the tallest strips whose profiles fit beside the seam.
  [[nodiscard]] pair_unit oriented(std::uint32_t index, unsigned warps, bool transposed) const {
    auto [rows, columns] = input_.pairs[index];
    if (transposed) std::swap(rows, columns);
    const std::int64_t score_bound = best_substitution_ * std::min(rows.length, columns.length);
    const bool large = !steps_fit_bytes_ || score_bound > compact_cells::largest_score;

    const auto with_strips_of = [&](unsigned bands) {
      tiling tiles{rows.length, columns.length, 0, static_cast<std::uint8_t>(warps), transposed, large};
      tiles.strips = std::min(divide_up(tiles.bands(), bands * warps) * warps, tiles.bands());
      const auto bytes =
          (large ? shared_bytes_of<large_cells> : shared_bytes_of<compact_cells>)(tiles, input_.alphabet);
      return pair_unit{tiles, rows.start, columns.start, index, bytes, duration_of(tiles)};
    };
    const unsigned tallest = large ? large_cells::most_bands : compact_cells::most_bands;
    for (unsigned bands = tallest; bands > 0; bands /= 2) {
      if (const pair_unit unit = with_strips_of(bands); !spills(unit)) return unit;
    }
    pair_unit spilling = with_strips_of(tallest);
    spilling.duration *= spill_slowdown;
    return spilling;
  }

  const encoded_input& input_;
  machine device_;
  std::int64_t best_substitution_;
  bool steps_fit_bytes_;
};

}  // namespace

double load_of(const std::vector<pair_unit>& units, const machine& device) {
  double total = 0;
  for (const pair_unit& unit : units) total += static_cast<double>(unit.duration) * unit.tiles.warps;
  return total / static_cast<double>(device.resident_warps);
}

float least_duration(const encoded_input& input, const machine& device, const pair_unit& narrow) {
  return planner(input, device).within(narrow, 0).duration;
}

std::vector<pair_unit> plan_units_of_width(const encoded_input& input, const machine& device, unsigned warps) {
  const planner plans(input, device);
  std::vector<pair_unit> units(input.pairs.size());
  for (std::uint32_t i = 0; i < units.size(); ++i) units[i] = plans.with_width(i, warps);
  return units;
}

std::vector<pair_unit> plan_units(const encoded_input& input, const machine& device) {
  return widen_units(input, device, plan_units_of_width(input, device, 1));
}

std::vector<pair_unit> widen_units(const encoded_input& input, const machine& device,
                                   const std::vector<pair_unit>& narrow) {
  if (narrow.empty()) return {};
  const planner plans(input, device);
  const pair_unit& longest = *std::ranges::max_element(narrow, {}, &pair_unit::duration);

  // Widening adds to the load, which lets pairs take longer. Raise the limit until the two agree.
  constexpr double tolerance = 1.15;
  double limit = longest_share * std::max<double>(load_of(narrow, device), plans.within(longest, 0).duration);
  for (std::vector<pair_unit> units(narrow.size());; limit *= tolerance) {
    std::ranges::transform(narrow, units.begin(), [&](const pair_unit& unit) { return plans.within(unit, limit); });
    if (longest_share * load_of(units, device) <= limit * tolerance) return units;
  }
}

}  // namespace warploom::align
