// What makes a plan a graph.
#pragma once

#include <warploom/device/layout/demand.hpp>

namespace warploom {

/// Unit `to` starts after unit `from` has ended, and sees its writes. Both are positions among the plan's units, and
/// take any arithmetic type.
struct edge {
  detail::any_number<std::uint32_t> from = 0;
  detail::any_number<std::uint32_t> to = 0;
};

}  // namespace warploom
