// The unit body of the packing suite. Warploom and every rival run this one function.
#pragma once

#include <cstdint>

#include "bench/packing/workloads.hpp"

namespace warploom::bench {

inline constexpr std::uint32_t warp_lanes = 32;
inline constexpr std::uint32_t all_lanes = 0xffffffff;

__host__ __device__ inline std::uint32_t table_word(const table_unit& unit, std::uint32_t index) {
  return (index + unit.id) * 2654435761U;
}

/// Maps `value` evenly onto [0, words).
__host__ __device__ inline std::uint32_t table_index(std::uint32_t value, std::uint32_t words) {
#ifdef __CUDA_ARCH__
  return __umulhi(value, words);
#else
  return static_cast<std::uint32_t>(std::uint64_t{value} * words >> 32);
#endif
}

__host__ __device__ inline void stir(std::uint32_t& a, std::uint32_t& b) {
  a = a * 2891336453U + b;
  b = (b << 13 | b >> 19) ^ a;
}

/// One lane's part of the checksum, from the filled table.
__host__ __device__ inline std::uint32_t lane_checksum(const table_unit& unit, const std::uint32_t* table,
                                                       std::uint32_t lane) {
  std::uint32_t a = (unit.id * warp_lanes + lane) * 2246822519U;
  if (unit.body == body_kind::walk) {
    for (std::uint32_t step = 0; step < unit.steps; ++step) a = a * 1664525U + table[table_index(a, unit.words)] + step;
    return a;
  }
  // Two independent chains, so that a few warps are enough to keep an SM's integer units busy.
  std::uint32_t b = table[table_index(a, unit.words)];
  std::uint32_t c = ~a;
  std::uint32_t d = table[table_index(c, unit.words)];
  for (std::uint32_t step = 0; step < unit.steps; ++step) {
    stir(a, b);
    stir(c, d);
    stir(a, b);
    stir(c, d);
  }
  return table[table_index(a ^ c, unit.words)] + b + d;
}

/// Run by a whole warp. The checksum is added to the unit's output, not stored, so that one comparison after
/// n runs shows that the unit ran once in each of them.
__device__ __forceinline__ void run_unit(table_unit unit, std::uint32_t* table, std::uint32_t lane,
                                         std::uint32_t* sums) {
  for (std::uint32_t index = lane; index < unit.words; index += warp_lanes) table[index] = table_word(unit, index);
  __syncwarp();
  const std::uint32_t checksum = __reduce_xor_sync(all_lanes, lane_checksum(unit, table, lane));
  if (lane == 0) atomicAdd(sums + unit.id, checksum);
  __syncwarp();
}

}  // namespace warploom::bench
