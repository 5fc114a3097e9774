#include "ring/pools.hpp"

namespace warploom::detail {

std::vector<memory_block> allocate_pools(memory_cache& cache, grid& gpu) {
  pools& pool = gpu.pool;
  std::vector<memory_block> blocks;
  blocks.push_back(carve(cache, memory_kind::device, [&](carver& array) {
    array(pool.counters, 1);
    array(pool.node_map, pool.node_words);
  }));
  // These are written before they are read, so they need no zeroing.
  const auto take = [&]<class T>(memory_kind kind, T*& array, std::size_t count) {
    if (count != 0) array = reinterpret_cast<T*>(blocks.emplace_back(cache.take(kind, count * sizeof(T))).data());
  };
  take(memory_kind::mapped, pool.failure_log, failure_log_entries);
  take(memory_kind::device, pool.spill, std::size_t{pool.spill_chunk_bytes} * spill_chunk_count);
  take(memory_kind::device, pool.nodes, std::size_t{pool.node_words} * 32 * pool.node_bytes);
  take(memory_kind::device, pool.trace, pool.trace_capacity);
  return blocks;
}

memory_block allocate_ready_queue(memory_cache& cache, grid& gpu) {
  return carve(cache, memory_kind::device, [&](carver& array) {
    array(gpu.ready, 1);
    array(gpu.ready_cells, std::size_t{gpu.ready_mask} + 1);
    array(gpu.stacks, gpu.pool.node_words != 0 ? std::size_t{gpu.limits.resident_warps()} * stack_depth : 0);
  });
}

}  // namespace warploom::detail
