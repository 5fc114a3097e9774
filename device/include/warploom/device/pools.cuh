// Allocation from the runtime's bounded pools: nodes for spawned work, and global memory for units that spill.
#pragma once

#include <warploom/device/backlog.cuh>

namespace warploom::detail {

WARPLOOM_FN node& node_at(const grid& g, u32 index) {
  return *reinterpret_cast<node*>(g.pool.nodes + std::size_t{index} * g.pool.node_bytes);
}

WARPLOOM_FN std::byte* child_task_of(node& spawned) { return reinterpret_cast<std::byte*>(&spawned + 1); }
WARPLOOM_FN std::byte* last_task_of(const grid& g, node& spawned) {
  return child_task_of(spawned) + g.pool.node_task_bytes;
}
WARPLOOM_FN std::byte* last_unit_of(const grid& g, node& spawned) {
  return last_task_of(g, spawned) + g.pool.node_task_bytes;
}

/// Returns `node::none` if a pass over the whole map finds nothing free. Scalar.
WARPLOOM_FN u32 allocate_node(const grid& g, const seat& self) {
  // Each warp starts at a word of its own, and at a bit that follows its depth, so the first atomic usually succeeds.
  const u32 words = g.pool.node_words;
  u32 at = static_cast<u32>(u64{grid_warp_index(g)} * words / g.sizes.resident_warps());
  u32 wanted = self.stack_size % 32;
  for (u32 full_words = 0; full_words < words;) {
    const u32 used = g.pool.node_map[at].set_bits(bit(wanted));
    if (!has_bit(used, wanted)) {
      acquire_fence<scope::device>();
      return at * 32 + wanted;
    }
    if (used == all_lanes) {
      // The map's size is a power of two, so steps of 1, 2, 3... visit every word, and leave a crowded stretch quickly.
      at = (at + ++full_words) & (words - 1);
    } else {
      wanted = lowest_bit(~used);
    }
  }
  return node::none;
}

WARPLOOM_FN void free_node(const grid& g, u32 index) {
  release_fence<scope::device>();
  g.pool.node_map[index / 32].keep_bits(~bit(index % 32));
}

WARPLOOM_FN u32 spill_chunks_for(const grid& g, u32 bytes) {
  return divide_up(bytes + 2 * g.sizes.guard, g.pool.spill_chunk_bytes);
}

WARPLOOM_FN u64 spill_mask_for(const grid& g, u32 bytes) {
  return ~u64{0} >> (spill_chunk_count - spill_chunks_for(g, bytes));
}

/// The chunks that a leader holds. To AddressSanitizer they are forbidden only while held, and only by their holder.
WARPLOOM_FN std::byte* held_chunks(const grid& g, const seat& leader) {
  return g.pool.spill + std::size_t{leader.spill_chunk} * g.pool.spill_chunk_bytes;
}

WARPLOOM_FN std::size_t held_bytes(const grid& g, const seat& leader) {
  return std::size_t{spill_chunks_for(g, leader.unit.bytes())} * g.pool.spill_chunk_bytes;
}

/// Waits for a run of free chunks. Whoever holds chunks is running a unit, so the wait ends. Scalar.
WARPLOOM_FN void take_spill(const grid& g, seat& self) {
  const u64 chunks = spill_mask_for(g, self.unit.bytes());
  for (;; nap(500)) {
    const u64 used = g.pool.counters->spill_chunks.load();
    u32 first = 0;
    while ((used & chunks << first) != 0 && chunks << first >> 63 == 0) ++first;
    if ((used & chunks << first) != 0) continue;
    if (g.pool.counters->spill_chunks.compare_exchange(used, used | chunks << first) != used) continue;
    acquire_fence<scope::device>();
    self.spill_chunk = static_cast<u8>(first);
    WARPLOOM_EITHER(, cpu::forbid_access(held_chunks(g, self), held_bytes(g, self)));
    return;
  }
}

WARPLOOM_FN std::byte* spill_of(const grid& g, const seat& leader) { return held_chunks(g, leader) + g.sizes.guard; }

WARPLOOM_FN void give_back_spill(const grid& g, const seat& self) {
  WARPLOOM_EITHER(, cpu::allow_access(held_chunks(g, self), held_bytes(g, self)));
  release_fence<scope::device>();
  g.pool.counters->spill_chunks.keep_bits(~(spill_mask_for(g, self.unit.bytes()) << self.spill_chunk));
}

}  // namespace warploom::detail
