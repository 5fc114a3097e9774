// One block puts a vertex's list in a hash table, and looks up the lists of its part of those neighbours, which are the
// shorter.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/std/bit>

#include "triangles/port.hpp"

namespace ports::triangles {

/// At most a quarter full, since most lookups miss.
__host__ __device__ inline unsigned slots_for(unsigned count) { return cuda::std::bit_ceil(4 * count); }

/// The table, and the block's total.
__host__ __device__ inline unsigned words_for(unsigned count) { return slots_for(count) + 1; }

__device__ inline void count_triangles(arguments on, row mine, unsigned* table) {
  namespace cg = cooperative_groups;
  constexpr unsigned vacant = ~0U;
  constexpr unsigned depth = 4;  // loads in flight
  const cg::thread_block block = cg::this_thread_block();
  const unsigned slots = slots_for(mine.count);
  const auto home_of = [&](unsigned vertex) { return __umulhi(vertex * 0x9e3779b1U, slots); };
  const unsigned* list = on.neighbours + mine.first;
  unsigned& total = table[slots];

  for (unsigned i = threadIdx.x; i <= slots; i += blockDim.x) table[i] = i < slots ? vacant : 0;
  block.sync();
  for (unsigned i = threadIdx.x; i < mine.count; i += blockDim.x) {
    const unsigned vertex = list[i];
    for (unsigned at = home_of(vertex); atomicCAS(&table[at], vacant, vertex) != vacant;) at = (at + 1) & (slots - 1);
  }
  block.sync();

  const auto eight = cg::tiled_partition<8>(block);
  unsigned found = 0;
  for (unsigned i = eight.meta_group_rank() * mine.parts + mine.part; i < mine.count;
       i += eight.meta_group_size() * mine.parts) {
    const unsigned end = on.offsets[list[i] + 1];
    for (unsigned j = on.offsets[list[i]] + eight.thread_rank(); j < end; j += depth * eight.size()) {
      unsigned vertices[depth];
      for (unsigned d = 0; d < depth; ++d) vertices[d] = j + d * 8 < end ? on.neighbours[j + d * 8] : vacant;
      for (const unsigned vertex : vertices) {
        if (vertex == vacant) break;
        unsigned at = home_of(vertex);
        while (table[at] != vertex && table[at] != vacant) at = (at + 1) & (slots - 1);
        found += table[at] == vertex;
      }
    }
  }
  const auto warp = cg::tiled_partition<32>(block);
  found = cg::reduce(warp, found, cg::plus<unsigned>());
  if (warp.thread_rank() == 0) atomicAdd(&total, found);
  block.sync();
  if (threadIdx.x == 0) on.counts[mine.id] = total;
}

}  // namespace ports::triangles
