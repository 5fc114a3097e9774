// The bounded pool of nodes, which hold spawned work.
#pragma once

#include <warploom/device/spawn/stack.cuh>

namespace warploom::detail {

WARPLOOM_FN node& node_at(const grid& gpu, u32 index) {
  return *reinterpret_cast<node*>(gpu.pool.nodes + std::size_t{index} * gpu.pool.node_bytes);
}

WARPLOOM_FN std::byte* child_task_of(node& spawned) { return reinterpret_cast<std::byte*>(&spawned + 1); }
WARPLOOM_FN std::byte* last_task_of(const grid& gpu, node& spawned) {
  return child_task_of(spawned) + gpu.pool.node_task_bytes;
}
WARPLOOM_FN std::byte* last_unit_of(const grid& gpu, node& spawned) {
  return last_task_of(gpu, spawned) + gpu.pool.node_task_bytes;
}

/// Nodes of one word of the map.
struct node_set {
  u32 word;
  u32 mask;
};

/// Takes from one node up to `count`, or none if a pass over the whole map finds nothing free. Scalar.
WARPLOOM_FN node_set allocate_nodes(const grid& gpu, u32 count) {
  // Each warp starts at a word of its own, and at a bit that follows its depth, so the first atomic usually succeeds.
  constexpr u32 words_apart = 9;
  const u32 last = gpu.pool.node_words - 1;
  u32 at = gpu.warp_number(block_index(), warp_index()) * words_apart & last;
  u32 wanted = rotate_down(low_bits(count), (0U - own_stack().size()) % 32);
  for (u32 full_words = 0; full_words <= last + 1;) {
    const u32 used = gpu.pool.node_map[at].set_bits(wanted);  // reads [free node]
    if ((wanted & ~used) != 0) {
      acquire_fence<scope::device>();  // acquires [free node]
      return {at, wanted & ~used};
    }
    if (used != all_lanes) {
      wanted = ~used & low_bits((count == 1 ? lowest_bit(~used) : nth_bit(~used, count - 1)) + 1);
    } else {
      // The first step is a random one, or a long chain would pass all its earlier nodes each time. The map's size is a
      // power of two, so steps of 1, 2, 3... then visit every word.
      constexpr u64 golden = 0x9e37'79b9'7f4a'7c15;
      at = (at + (full_words == 0 ? static_cast<u32>(nanoseconds() * golden >> 40) : full_words)) & last;
      ++full_words;
    }
  }
  return {};
}

WARPLOOM_FN void free_nodes(const grid& gpu, node_set nodes) {
  release_fence<scope::device>();
  gpu.pool.node_map[nodes.word].post_keep_bits(~nodes.mask);  // publishes [free node]
}

WARPLOOM_FN void free_node(const grid& gpu, u32 index) { free_nodes(gpu, {index / 32, bit(index % 32)}); }

}  // namespace warploom::detail
