// The words that host and device exchange through mapped memory. Each has one writer.
#pragma once

#include <warploom/device/layout/record.hpp>

namespace warploom::detail {

inline constexpr u32 most_ring_slots = 1024;

/// Written by the host. The relay reads all of it with one load, a word for each lane.
struct alignas(256) doorbell {
  /// Low half: the sequence number after the newest record. Its release publishes that record.
  /// High half: the stamp of the express copy of that record, or zero if there is none.
  static constexpr u32 published = 0;
  /// Low half: counts cancellations and inquiries. Its release publishes `cancelled` and `inquiry`.
  /// High half: the sequence number after the newest batch that may have an `early_stamp`.
  static constexpr u32 cancel_epoch = 1;
  /// Low half: launches up to this one park as soon as they have nothing to do.
  /// High half: those from `first_relieved` up to this one leave their batches to a later launch. Its release publishes
  /// that word.
  static constexpr u32 dismissed = 2;

  // The express copy saves a small batch the second trip over PCIe. The host makes one only when all earlier batches
  // have ended. Loads of different words may be torn apart, so each carries four bytes and, above them, the stamp.
  /// The cancel epoch when the copy was made. The copy is void if that has moved on.
  static constexpr u32 express_epoch = 3;
  /// The record from its header on.
  static constexpr u32 express_record = 4;
  static constexpr u32 express_payload_bytes = (warp_size - express_record) * sizeof(u32) - sizeof(batch_header);

  mapped_word<u64> words[warp_size];
};

WARPLOOM_FN u32 cancel_mark(u32 sequence) { return sequence << 1 | 1; }

/// How a batch ended, with the low 30 bits of its sequence number.
struct outcome {
  u32 bits;

  WARPLOOM_FN static outcome of(u32 sequence, bool troubled) { return {sequence << 2 | (troubled ? 3U : 1U)}; }
  WARPLOOM_FN bool ends(u32 sequence) const { return (bits & ~2U) == of(sequence, false).bits; }
  /// A unit failed or was dropped.
  WARPLOOM_FN bool troubled() const { return (bits & 2) != 0; }
};

/// The details of a troubled batch. Written by the warp that ends it, and published by its outcome. One with no failure
/// and no dropped unit has had a count above its bound.
struct trouble_report {
  mapped_word<u64> first_failure;  ///< its failures lie between these positions of the failure log
  mapped_word<u64> failures_end;
  /// Written by a batch's last bundle, troubled or not: its `cancel_mark`, above the units that it lacks to be full.
  mapped_word<u64> last_bundle;
  mapped_word<u32> failures;
  mapped_word<u32> finished;
  mapped_word<u32> cancelled;  ///< nonzero if units were dropped
  mapped_word<u32> count;      ///< what a `count_source` showed, troubled or not
};

enum class fault_kind : u32 {
  none,
  overrun,
  misaligned,
  divergence,
  not_portable,
  not_inlined,
  block_index,
  whole_warp
};

/// Why the kernel stopped itself. Written by the one thread that wins `grid_control::faulting`. Block code, which has
/// no grid at hand, writes only `kind`.
struct alignas(64) fault_report {
  mapped_word<u32> kind;  ///< a `fault_kind`, written last
  u32 unit;
  u32 declared;
  u64 taken;
};

/// What the host asks of the relay. Any other value numbers a request for the `activities`.
struct inquiry {
  static constexpr u32 none = 0;
  static constexpr u32 halt = ~0U;  ///< trap, since the process cannot exit while a unit runs
};

/// The relay's copy of an `activity`.
struct shown_activity {
  mapped_word<u64> unit;
  mapped_word<u64> started;
};

/// Written by the device, about the whole grid.
struct alignas(128) grid_report {
  /// The newest launch that has begun to park. Written by its relay, before a full fence and a last look at the ring.
  mapped_word<u32> closed;
  mapped_word<u32> started;      ///< the newest launch whose relay has started
  mapped_word<u32> answered;     ///< the last inquiry; its release publishes `activities` and `answered_at`
  mapped_word<u64> answered_at;  ///< by the device's clock
  fault_report fault;
};

/// The mapped memory of one grid. Each array has an element for each slot of the ring.
struct mapped_memory {
  doorbell* bell;                    ///< host writes
  record* ring;                      ///< host writes
  mapped_word<u32>* cancelled;       ///< host writes: the `cancel_mark` of a batch to cancel
  mapped_word<u32>* early_stamps;    ///< host writes: the first launch that may run a batch of high priority
  mapped_word<u32>* first_relieved;  ///< host writes; there is only one
  mapped_word<u32>* inquiry;         ///< host writes; there is only one
  shown_activity* activities;        ///< the relay writes; one for each warp
  mapped_word<u32>* outcomes;  ///< the warp that ends a batch writes; the release publishes every result of the batch
  trouble_report* troubles;    ///< the warp that ends a batch writes
  mapped_word<u64>* progress;  ///< the relay writes: a sequence number above the units finished
  grid_report* report;
};

}  // namespace warploom::detail
