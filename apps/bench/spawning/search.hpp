// A breadth-first search from vertex 0, level by level.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include <warploom/warploom.hpp>

namespace warploom::bench {

inline constexpr std::uint32_t unreached = ~0U;

/// Before a search, vertex 0 has depth 0 and is all of level 0. All other depths are `unreached`, and sizes zero.
struct search_arrays {
  const std::uint32_t* edge_starts;
  const std::uint32_t* neighbours;
  std::uint32_t* depths;
  std::uint32_t* queue;  ///< the vertices that have been reached, level after level
  std::uint32_t* level_sizes;
};

/// The places of one level in the queue.
struct frontier {
  std::uint32_t level;
  std::uint32_t begin;
  std::uint32_t end;
};

runtime_handle make_search_runtime();

/// Each level is a `spawn_n` with a unit for each 32 vertices, whose continuation starts the next.
batch search_by_spawning(runtime_handle& handle, const search_arrays& arrays);

/// A cooperative kernel, with a `grid.sync` after each level.
void search_cooperatively(const search_arrays& arrays, std::uint32_t blocks, std::uint32_t threads,
                          cudaStream_t stream);

}  // namespace warploom::bench
