// A batch's state in device memory. Only the code in batch/ writes it.
#pragma once

#include <warploom/device/layout/record.hpp>

namespace warploom::detail {

/// A batch runs its units in one of the last two phases. One that the device bins comes there through the first two.
enum class phase : u32 { count, scatter, placed, direct };

/// Names one phase of one batch. Never zero, and larger for a later phase of the same batch.
struct phase_tag {
  u32 bits;

  WARPLOOM_FN static phase_tag of(u32 sequence, phase step, bool high_priority) {
    return {sequence << 4 | static_cast<u32>(step) << 2 | (high_priority ? 3U : 1U)};
  }
  /// A graph has one phase. Only a worker that runs graphs sees such a tag.
  WARPLOOM_FN static phase_tag of_graph(u32 sequence, bool high_priority) {
    return {of(sequence, phase::direct, high_priority).bits & ~1U};
  }
  WARPLOOM_FN u32 batch() const { return bits >> 4; }  ///< the low 28 bits of the sequence number
  WARPLOOM_FN bool is(phase step) const { return (bits >> 2 & 3) == static_cast<u32>(step); }
  WARPLOOM_FN bool runs_units() const { return is(phase::placed) || is(phase::direct); }
  WARPLOOM_FN bool goes_by_parts() const { return bits != 0 && !is(phase::placed); }  ///< in crews, or as a graph
  WARPLOOM_FN bool is_graph() const { return bits != 0 && (bits & 1) == 0; }
  WARPLOOM_FN bool high_priority() const { return (bits & 2) != 0; }
};

struct alignas(16) queue_state {
  device_word<u64> counter;  ///< see `queue_counter`
  device_word<u64> bounds;   ///< a `queue_bounds`; written by whoever opens the phase
};

/// A batch's count, in one word so that one atomic both reports and finds out whether the phase has ended.
struct batch_counter {
  static constexpr u64 trouble = u64{1} << 35;
  static constexpr u64 one_finished = u64{1} << 36;
  u64 bits;

  WARPLOOM_FN bool ended() const { return (bits & (trouble - 1)) == 0; }
  WARPLOOM_FN u32 reports() const { return static_cast<u32>(bits); }  ///< under a `piece_launch`, which counts up
  WARPLOOM_FN bool troubled() const { return (bits & trouble) != 0; }
  WARPLOOM_FN u32 finished() const { return static_cast<u32>(bits / one_finished); }  ///< submitted units that have run
};

/// The device's side of one slot of the ring.
struct alignas(128) batch_slot {
  record batch;
  /// Placement's, and then the crews'. They are kept apart so that a stale claim wins work of its own kind.
  queue_state queues[queue_count + crew_queues];

  /// A `batch_counter`. Each warp releases its units' writes, then subtracts them; the one that reaches zero acquires.
  alignas(128) device_word<u64> count;
  device_word<u64> first_failure;  ///< its position in the log, with all bits flipped
  device_word<u32> failures;
  device_word<u32> dropped;  ///< nonzero once any unit has been dropped

  alignas(32) u32 sequence;
  device_word<u32> cancelled;  ///< the batch's `cancel_mark`, once the device has heard of it
  device_word<u32> headroom;   ///< `most_arena_pages`, less the arena that units binned here have been found to need
  device_word<u32> outgrown;   ///< nonzero once it is binned, if this launch cannot run it

  // Under a `piece_launch`. Its end leaves these and the counts above at zero.
  device_word<u64> agreed_count;  ///< what the first block to read a `count_source` found, and a bit above that
  device_word<u32> left_over;     ///< entries for the second kernel

  /// The relay's copy of the `feed` of a batch that is binned here. Its release passes on what the host's published.
  alignas(128) device_word<u64> fed;

  // Of a graph: see batch/gate.cuh.
  device_word<u64> gate;  ///< the scouts that are inside, above the tag, which is zero while it is closed
  device_word<u32> chunks_claimed;
  device_word<u32> chunks_copied;
};

}  // namespace warploom::detail
