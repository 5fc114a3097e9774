// What a unit of the graph suite does, for Warploom and its rivals alike.
#pragma once

#include <cstddef>

#include "bench/graph/graphs.hpp"

namespace warploom::bench {

/// The row, and a word for its total.
__host__ __device__ inline std::size_t graph_unit_bytes(std::uint32_t words) {
  return (words + 1) * sizeof(std::uint32_t);
}

/// Calls `use(i, from[i])` for this thread's share of the words. A unit is alone on its path, so it waits for every
/// load: they go four at a time.
template <class Group, class Use>
__device__ __forceinline__ void for_own_words(Group& g, const std::uint32_t* from, std::uint32_t count, Use use) {
  constexpr std::uint32_t at_once = 4;
  const std::uint32_t step = g.num_threads();
#pragma unroll 1
  for (std::uint32_t first = g.thread_rank(); first < count; first += at_once * step) {
    std::uint32_t loaded[at_once];
    for (std::uint32_t k = 0; k < at_once; ++k) loaded[k] = first + k * step < count ? from[first + k * step] : 0;
    for (std::uint32_t k = 0; k < at_once; ++k) {
      if (first + k * step < count) use(first + k * step, loaded[k]);
    }
  }
}

/// Seeds the row with its predecessors' values, stirs it in shared memory, and leaves its checksum as its own value.
template <class Group>
__device__ __forceinline__ void stir_row(Group& g, std::uint32_t* words, const graph_arrays& arrays, row unit) {
  std::uint32_t seed = unit.id + arrays.run;
  for (std::uint32_t at = arrays.before_starts[unit.id]; at < arrays.before_starts[unit.id + 1]; ++at) {
    seed += __ldcg(arrays.values + arrays.before[at]);
  }
  std::uint32_t& total = words[unit.words];
  const std::uint32_t rank = g.thread_rank();
  if (rank == 0) total = 0;
  const std::uint32_t* const input = arrays.input + unit.first;
  for_own_words(g, input, unit.words, [&](std::uint32_t i, std::uint32_t word) { words[i] = word + seed; });
  for (std::uint32_t round = 0; round < graph_rounds; ++round) {
    g.sync();
    for_own_words(g, words, unit.words, [&](std::uint32_t i, std::uint32_t word) { words[i] = stirred(word, round); });
  }
  std::uint32_t sum = 0;
  for_own_words(g, words, unit.words, [&](std::uint32_t /*i*/, std::uint32_t word) { sum += word; });
  sum = __reduce_add_sync(~0U, sum);
  if (rank % 32 == 0) atomicAdd(&total, sum);
  g.sync();
  if (rank != 0) return;
  const std::uint32_t value = value_of(total);
  arrays.values[unit.id] = value;
  atomicAdd(arrays.sums + unit.id, value);
}

}  // namespace warploom::bench
