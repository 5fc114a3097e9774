// One thread's part in a level of the search, for Warploom and its rival alike.
#pragma once

#include "bench/spawning/search.hpp"

namespace warploom::bench {

/// Adds the unreached neighbours of the vertex at this place to the next level. It takes them four at a time, so that
/// their trips to memory overlap.
__device__ __forceinline__ void expand_vertex(const search_arrays& arrays, frontier now, std::uint32_t place) {
  constexpr std::uint32_t at_once = 4;
  const std::uint32_t vertex = arrays.queue[place];
  const std::uint32_t end = arrays.edge_starts[vertex + 1];
  for (std::uint32_t first = arrays.edge_starts[vertex]; first < end; first += at_once) {
    std::uint32_t found[at_once];
    std::uint32_t depths[at_once];
    for (std::uint32_t i = 0; i < at_once; ++i) found[i] = first + i < end ? arrays.neighbours[first + i] : vertex;
    for (std::uint32_t i = 0; i < at_once; ++i) depths[i] = atomicMin(arrays.depths + found[i], now.level + 1);
    std::uint32_t fresh = 0;
    for (const std::uint32_t depth : depths) fresh += depth == unreached ? 1 : 0;
    std::uint32_t next = fresh != 0 ? now.end + atomicAdd(arrays.level_sizes + now.level + 1, fresh) : 0;
    for (std::uint32_t i = 0; i < at_once; ++i) {
      if (depths[i] == unreached) arrays.queue[next++] = found[i];
    }
  }
}

/// Once all of `last` has been expanded.
__device__ __forceinline__ frontier next_frontier(const search_arrays& arrays, frontier last) {
  return {last.level + 1, last.end, last.end + arrays.level_sizes[last.level + 1]};
}

}  // namespace warploom::bench
