// The graphs of the graph suite: rows, each of which depends on a few others.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <vector>

#include <warploom/warploom.hpp>

#include "bench/ordinary/rows.hpp"

namespace warploom::bench {

enum class graph_shape {
  wavefront,  ///< a square, each after its left and upper neighbours
  layers,     ///< a square, each after two at random of the layer before
  tree,       ///< leaves first, as in a sparse factorisation
};

/// Units in order of their levels, which the rivals need.
struct row_graph {
  std::vector<row> rows;
  std::vector<std::uint32_t> level_starts;   ///< and the end of the last level
  std::vector<std::uint32_t> before_starts;  ///< where each unit's predecessors start, and the end of the last's
  std::vector<std::uint32_t> before;
};

row_graph make_row_graph(graph_shape shape, std::vector<row> rows, std::uint64_t seed);
std::vector<edge> edges_of(const row_graph& graph);

inline constexpr std::uint32_t graph_rounds = 8;

__host__ __device__ inline std::uint32_t stirred(std::uint32_t word, std::uint32_t round) {
  return word * 1664525U + round;
}
__host__ __device__ inline std::uint32_t value_of(std::uint32_t total) { return total ^ total >> 13; }

/// The device memory that a graph's units share.
struct graph_arrays {
  const std::uint32_t* before_starts;
  const std::uint32_t* before;
  const std::uint32_t* input;
  std::uint32_t* values;
  std::uint32_t* sums;
  /// Counts the runs, and changes every value. So one that is left from the last run does not pass for this one's.
  std::uint32_t run;
};

}  // namespace warploom::bench
