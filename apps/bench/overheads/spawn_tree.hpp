#pragma once

#include "bench/overheads/tally.hpp"

namespace warploom::bench {

/// A balanced binary tree of `units` empty units, each spawned by its parent, in a runtime that the runner owns.
runner spawn_tree(tally body, std::uint32_t units);

}  // namespace warploom::bench
