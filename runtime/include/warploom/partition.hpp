// Splitting units among GPUs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <queue>
#include <ranges>
#include <string>
#include <tuple>
#include <vector>

#include <warploom/host/error.hpp>

namespace warploom {

/// Splits `units` into `parts` lists of nearly equal cost, one for each GPU or MPI rank.
///
/// `cost_of(unit)` is a finite number that is not negative. Returns the positions of each part's units, rising. No two
/// parts differ by more than the cost of the costliest unit. The result depends on the costs alone, so every rank can
/// compute it for itself. Throws `error` for zero parts or a bad cost.
template <std::ranges::input_range Units, class CostOf>
[[nodiscard]] std::vector<std::vector<std::size_t>> partition_by_cost(Units&& units, std::size_t parts,
                                                                      CostOf cost_of) {
  if (parts == 0) throw error("partition_by_cost needs at least one part");
  std::vector<std::pair<double, std::size_t>> costs;
  for (auto&& unit : units) {
    const auto cost = static_cast<double>(std::invoke(cost_of, unit));
    if (!std::isfinite(cost) || cost < 0) {
      throw error("the cost of unit " + std::to_string(costs.size()) + " is negative or not finite");
    }
    costs.emplace_back(cost, costs.size());
  }

  // Costliest first, each to the lightest part. Ties go to the part with fewer units, which spreads those of no cost.
  using load = std::tuple<double, std::size_t, std::size_t>;  // cost, units, part
  std::priority_queue<load, std::vector<load>, std::greater<>> loads;
  for (std::size_t part = 0; part < parts; ++part) loads.emplace(0.0, 0, part);
  std::sort(costs.begin(), costs.end(), std::greater<>{});

  std::vector<std::vector<std::size_t>> positions(parts);
  for (const auto& [cost, position] : costs) {
    const auto [total, count, part] = loads.top();
    loads.pop();
    loads.emplace(total + cost, count + 1, part);
    positions[part].push_back(position);
  }
  for (std::vector<std::size_t>& part : positions) std::sort(part.begin(), part.end());
  return positions;
}

}  // namespace warploom
