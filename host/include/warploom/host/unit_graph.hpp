// The host's view of a plan's edges: each unit's successors, and which of them should go first.
#pragma once

#include <span>
#include <vector>

#include <warploom/device/layout/geometry.hpp>
#include <warploom/host/edge.hpp>

namespace warploom::detail {

class unit_graph {
 public:
  /// Throws if an edge names no unit, or the edges make a cycle.
  unit_graph(u32 units, std::span<const edge> edges);

  /// The units on its longest path.
  u32 levels() const { return levels_; }

  /// Puts first those roots, and those successors of each unit, that have the costliest path ahead of them. Without a
  /// cost hint larger units count for more.
  void prefer_critical_path(std::span<const need> needs);

  std::span<const u32> roots() const { return {order_.data(), roots_}; }
  std::size_t edges() const { return successors_.size(); }  ///< those that repeat count once
  u32 predecessors(u32 unit) const { return predecessors_[unit]; }
  std::span<const u32> successors(u32 unit) const {
    return {successors_.data() + starts_[unit], starts_[unit + 1] - starts_[unit]};
  }

 private:
  void list_successors(std::span<const edge> edges);
  void drop_repeats();
  void order_units();
  [[noreturn]] void refuse_cycle(std::span<const u32> waits) const;

  u32 units_;
  std::vector<u32> starts_;  // of each unit's successors
  std::vector<u32> successors_;
  std::vector<u32> predecessors_;
  std::vector<u32> order_;  // no edge leads backward in it, and the roots come first
  u32 roots_ = 0;
  u32 levels_ = 0;
};

}  // namespace warploom::detail
