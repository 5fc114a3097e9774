// Empty units that spawn each other. Each runner owns its runtime.
#pragma once

#include "bench/overheads/tally.hpp"

namespace warploom::bench {

/// A balanced binary tree of `units`, each spawned by its parent, and `body.warps` wide.
runner spawn_tree(tally body, std::uint32_t units);

/// `links` units, each the one child of a `spawn_n` by the one before. With `continues`, each also has a continuation,
/// and those count as so many units more.
runner spawn_chain(tally body, std::uint32_t links, bool continues);

}  // namespace warploom::bench
