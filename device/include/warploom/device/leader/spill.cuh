// The pool of global memory for units that do not fit the arena.
#pragma once

#include <warploom/device/batch/slot.cuh>
#include <warploom/device/block/assignment.cuh>
#include <warploom/device/block/faults.cuh>
#include <warploom/device/policy/pacing.hpp>

namespace warploom::detail {

WARPLOOM_FN u32 spill_chunks_for(const grid& gpu, u32 bytes) {
  return divide_up(bytes + 2 * gpu.sizes.guard, gpu.pool.spill_chunk_bytes);
}

WARPLOOM_FN u64 spill_mask_for(const grid& gpu, u32 bytes) {
  return ~u64{0} >> (spill_chunk_count - spill_chunks_for(gpu, bytes));
}

/// The chunks that a leader holds. To AddressSanitizer they are forbidden only while held, and only by their holder.
WARPLOOM_FN std::byte* held_chunks(const grid& gpu, u32 leader) {
  return gpu.pool.spill + std::size_t{assignment_of(leader).spill_chunk()} * gpu.pool.spill_chunk_bytes;
}

WARPLOOM_FN std::size_t held_bytes(const grid& gpu, u32 leader) {
  return std::size_t{spill_chunks_for(gpu, status_of(leader).unit().bytes())} * gpu.pool.spill_chunk_bytes;
}

/// Scalar.
WARPLOOM_FN bool try_to_take_chunks(const grid& gpu, u64 chunks) {
  device_word<u64>& held = gpu.pool.counters->spill_chunks;
  const u64 used = held.load();
  u32 first = 0;
  while ((used & chunks << first) != 0 && chunks << first >> 63 == 0) ++first;
  if ((used & chunks << first) != 0) return false;
  if (held.compare_exchange(used, used | chunks << first) != used) return false;  // reads [spill]
  acquire_fence<scope::device>();                                                 // acquires [spill]
  own_assignment().note_spill(first);
  return true;
}

/// Waits for a run of free chunks. Whoever holds chunks is running a unit, and nobody takes any past the first in line,
/// so the wait ends. Scalar.
WARPLOOM_FN void take_spill(const grid& gpu) {
  const u64 chunks = spill_mask_for(gpu, own_status().unit().bytes());
  device_word<u64>& line = gpu.pool.counters->spill_line;
  const u64 since = nanoseconds();
  u64 rank = 0;
  while (line.load() > rank || !try_to_take_chunks(gpu, chunks)) {
    const bool high_priority = header_of(gpu.slot(own_assignment().job().sequence)).has(batch_flag::high_priority);
    rank = spill_rank(high_priority, since, nanoseconds());
    if (rank > line.load()) line.raise_to(rank);
    nap(500);
  }
  if (rank != 0) line.compare_exchange(rank, 0);  // the next in line enters its rank again
  WARPLOOM_EITHER(, cpu::forbid_access(held_chunks(gpu, warp_index()), held_bytes(gpu, warp_index())));
}

WARPLOOM_FN std::byte* spill_of(const grid& gpu, u32 leader) { return held_chunks(gpu, leader) + gpu.sizes.guard; }

WARPLOOM_FN void give_back_spill(const grid& gpu) {
  WARPLOOM_EITHER(, cpu::allow_access(held_chunks(gpu, warp_index()), held_bytes(gpu, warp_index())));
  const u64 chunks = spill_mask_for(gpu, own_status().unit().bytes()) << own_assignment().spill_chunk();
  release_fence<scope::device>();
  gpu.pool.counters->spill_chunks.keep_bits(~chunks);  // publishes [spill]
}

}  // namespace warploom::detail
