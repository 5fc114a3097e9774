// A graph's slot: the gate that keeps its memory in place while scouts watch it, and the copy that sets its state up.
// Scalar, unless a function says otherwise.
//
// A scout may come at any time, even after the batch has ended. So it enters by a word in the slot, which holds the
// batch's tag while that is open and counts those who are inside. Whoever ends the last unit closes it.
#pragma once

#include <warploom/device/batch/completion.cuh>
#include <warploom/device/layout/graph.hpp>

namespace warploom::detail {

/// A graph's count while its gate is open. It exceeds all who may leave before the closer has counted them.
inline constexpr u32 open_gate_count = 1U << 30;
inline constexpr u64 one_inside = u64{1} << 32;

/// Returns the graph's tag. Collective.
WARPLOOM_FN phase_tag open_graph(const grid& gpu, u32 sequence, const batch_header& header) {
  const phase_tag tag = phase_tag::of_graph(sequence, header.has(batch_flag::high_priority));
  on_first_lane([&] {
    batch_slot& slot = gpu.slot(sequence);
    slot.count.store(open_gate_count);
    slot.chunks_claimed.store(0);
    slot.chunks_copied.store(0);
    release_fence<scope::device>();
    slot.gate.store(tag.bits);  // publishes [gate]
  });
  return tag;
}

/// Returns the tag of the graph that the caller is now inside, which may be a later one than it meant, or zero.
WARPLOOM_FN phase_tag enter_gate(batch_slot& slot) {
  const phase_tag found{static_cast<u32>(slot.gate.add(one_inside))};  // reads [gate]
  if (found.bits != 0) acquire_fence<scope::device>();                 // acquires [gate]
  return found;
}

WARPLOOM_FN void count_off_graph(const grid& gpu, u32 sequence, u32 units) {
  const batch_counter total = count_off(gpu.slot(sequence), static_cast<i32>(units), 0);
  if (total.ended()) end_batch(gpu, sequence, total);
}

WARPLOOM_FN void leave_gate(const grid& gpu, u32 sequence) {
  release_fence<scope::device>();
  const u64 gate = gpu.slot(sequence).gate.subtract(one_inside);  // publishes [watcher]
  if (static_cast<u32>(gate) == 0) count_off_graph(gpu, sequence, 1);
}

/// The batch ends when those inside have left.
WARPLOOM_FN void close_gate(const grid& gpu, u32 sequence) {
  const u64 gate = gpu.slot(sequence).gate.exchange(0);  // reads [watcher]
  acquire_fence<scope::device>();                        // acquires [watcher]
  count_off_graph(gpu, sequence, open_gate_count - static_cast<u32>(gate / one_inside));
}

/// Helps to copy the plan's state for this replay, and waits for those who have taken the rest. Collective.
WARPLOOM_FN void set_up_graph(batch_slot& slot, const batch_header& header) {
  struct alignas(16) quad {
    u32 words[4];
  };
  constexpr u32 row_bytes = warp_size * sizeof(quad);
  constexpr u32 rows = graph_state::chunk_bytes / row_bytes;
  const auto chunks = static_cast<u32>(graph_state::bytes(header.count) / graph_state::chunk_bytes);
  const auto claim = [&] { return slot.chunks_claimed.load() < chunks ? slot.chunks_claimed.add(1) : chunks; };

  u32 copied = 0;
  for (u32 chunk = 0; (chunk = on_first_lane(claim)) < chunks; ++copied) {
    const std::size_t first = std::size_t{chunk} * graph_state::chunk_bytes + lane_index() * sizeof(quad);
    quad quads[rows];
    for (u32 row = 0; row < rows; ++row) quads[row] = fetch<quad>(header.units + first + row * row_bytes);
    for (u32 row = 0; row < rows; ++row) put<16>(header.scratch + first + row * row_bytes, quads[row]);
  }
  on_first_lane([&] {
    if (copied != 0) {
      release_fence<scope::device>();
      slot.chunks_copied.add(copied);  // publishes [graph state]
    }
    while (slot.chunks_copied.load() != chunks) keep_spinning();  // reads [graph state]
    acquire_fence<scope::device>();                               // acquires [graph state]
  });
}

}  // namespace warploom::detail
