// The memory that grids can share.
#pragma once

#include "platform/memory.hpp"

namespace warploom::detail {

/// Allocates `gpu.pool`, whose sizes are set.
std::vector<memory_block> allocate_pools(memory_cache& cache, grid& gpu);

/// Allocates `gpu`'s ready queue, and its stacks if a task spawns.
memory_block allocate_ready_queue(memory_cache& cache, grid& gpu);

}  // namespace warploom::detail
