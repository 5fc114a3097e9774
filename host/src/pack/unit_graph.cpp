#include <algorithm>
#include <numeric>
#include <utility>

#include <warploom/host/error.hpp>
#include <warploom/host/unit_graph.hpp>

#include "support/text.hpp"

namespace warploom::detail {
namespace {

constexpr u32 no_unit = ~0U;
constexpr std::size_t most_edges = (std::size_t{1} << 31) - 1;

/// With no cost to go by, larger units are the likelier to take long.
double guess_cost(need unit) {
  constexpr double bytes_worth_a_start = 32 << 10;
  return 1 + unit.bytes / bytes_worth_a_start;
}

void check_end(std::size_t index, u32 unit, u32 units) {
  if (unit == any_number<u32>::out_of_range) throw error{text("edge ", index, " names a negative or absurd unit")};
  if (unit >= units) throw error{text("edge ", index, " names unit ", unit, ", and the plan has ", units, " units")};
}

}  // namespace

unit_graph::unit_graph(u32 units, std::span<const edge> edges) : units_{units} {
  if (edges.size() > most_edges) throw error{text(edges.size(), " edges are beyond the limit of ", most_edges)};
  list_successors(edges);
  drop_repeats();
  order_units();
}

void unit_graph::list_successors(std::span<const edge> edges) {
  starts_.assign(std::size_t{units_} + 1, 0);
  for (std::size_t index = 0; index < edges.size(); ++index) {
    check_end(index, edges[index].from, units_);
    check_end(index, edges[index].to, units_);
    ++starts_[edges[index].from];
  }
  std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
  successors_.resize(edges.size());
  for (std::size_t index = edges.size(); index-- != 0;) successors_[--starts_[edges[index].from]] = edges[index].to;
}

void unit_graph::drop_repeats() {
  predecessors_.assign(units_, 0);
  std::vector<u32> last_from(units_, no_unit);
  u32 kept = 0;
  for (u32 unit = 0; unit < units_; ++unit) {
    const std::span<const u32> listed = successors(unit);
    starts_[unit] = kept;
    for (const u32 next : listed) {
      if (std::exchange(last_from[next], unit) == unit) continue;
      successors_[kept++] = next;
      ++predecessors_[next];
    }
  }
  starts_[units_] = kept;
  successors_.resize(kept);
}

void unit_graph::order_units() {
  order_.reserve(units_);
  for (u32 unit = 0; unit < units_; ++unit) {
    if (predecessors_[unit] == 0) order_.push_back(unit);
  }
  roots_ = static_cast<u32>(order_.size());
  std::vector<u32> waits = predecessors_;
  for (std::size_t at = 0; at != order_.size(); ++levels_) {
    for (const std::size_t level_end = order_.size(); at != level_end; ++at) {
      for (const u32 next : successors(order_[at])) {
        if (--waits[next] == 0) order_.push_back(next);
      }
    }
  }
  if (order_.size() != units_) refuse_cycle(waits);
}

/// Each unit that still waits does so for another such. So a walk backward from any of them ends in a cycle.
void unit_graph::refuse_cycle(std::span<const u32> waits) const {
  std::vector<u32> awaited(units_, no_unit);
  u32 at = 0;
  for (u32 unit = 0; unit < units_; ++unit) {
    if (waits[unit] == 0) continue;
    at = unit;
    for (const u32 next : successors(unit)) awaited[next] = unit;
  }
  for (std::vector<bool> seen(units_); !seen[at]; at = awaited[at]) seen[at] = true;

  u32 first = at;
  u32 length = 1;
  for (u32 unit = awaited[at]; unit != at; unit = awaited[unit], ++length) first = smaller(first, unit);
  if (length == 1) throw error{text("the edges make a cycle: unit ", first, " waits for itself")};
  throw error{
      text("the edges make a cycle of ", length, " units, on which unit ", first, " waits for unit ", awaited[first])};
}

void unit_graph::prefer_critical_path(std::span<const need> needs) {
  const bool has_costs = std::ranges::any_of(needs, [](need each) { return each.cost != 0; });
  std::vector<double> ahead(units_);
  const auto is_more_urgent = [&](u32 one, u32 other) {
    return ahead[one] != ahead[other] ? ahead[one] > ahead[other] : one < other;
  };
  for (std::size_t at = units_; at-- != 0;) {
    const u32 unit = order_[at];
    const std::span<u32> next{successors_.data() + starts_[unit], successors(unit).size()};
    std::ranges::sort(next, is_more_urgent);
    ahead[unit] =
        (has_costs ? cost_of(needs[unit].cost) : guess_cost(needs[unit])) + (next.empty() ? 0 : ahead[next.front()]);
  }
  std::sort(order_.begin(), order_.begin() + roots_, is_more_urgent);
}

}  // namespace warploom::detail
