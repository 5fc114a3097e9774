// How what the host says about a batch gets into its slot. All scalar.
#pragma once

#include <warploom/device/base/copies.cuh>
#include <warploom/device/layout/grid.hpp>

namespace warploom::detail {

/// Writes a piece of the batch's record, `offset` bytes from its start.
template <class Piece>
WARPLOOM_FN void put_in_record(batch_slot& slot, u32 offset, Piece piece) {
  put<sizeof(Piece)>(reinterpret_cast<std::byte*>(&slot.batch) + offset, piece);
}

WARPLOOM_FN batch_header header_of(const batch_slot& slot) { return fetch<batch_header, 16>(&slot.batch.header); }

/// Resets a slot's counters for a new batch.
WARPLOOM_FN void prepare_slot(batch_slot& slot, u32 sequence, u32 count, bool cancelled) {
  slot.count.store(count);
  slot.first_failure.store(0);
  slot.failures.store(0);
  slot.dropped.store(0);
  slot.sequence = sequence;
  slot.cancelled.store(cancelled ? cancel_mark(sequence) : 0);
  slot.outgrown.store(0);
}

WARPLOOM_FN void mark_cancelled(batch_slot& slot, u32 sequence) { slot.cancelled.store(cancel_mark(sequence)); }

/// Reads the count of a batch that `counts_on_device`, as it starts, and tells the host. Returns whether that is within
/// its bound. If so it is now in both copies of the header.
WARPLOOM_FN bool take_count(const grid& gpu, u32 sequence, batch_header& header) {
  batch_slot& slot = gpu.slot(sequence);
  const auto source = fetch<count_source>(slot.batch.payload + header.task_bytes());
  const u32 units = source.word->load();
  header.count = bundles_for(units, source.shift);
  slot.batch.header.count = header.count;
  if (source.shift != 0) put<4>(slot.batch.payload + offsetof(bundle_header, count), units);
  gpu.host.troubles[sequence & gpu.slot_mask].count.store(units);
  return units <= source.bound;
}

/// Tells the warps that bin this batch how far the host has come with staging it. Returns whether it has ended.
WARPLOOM_FN bool forward_feed(batch_slot& slot) {
  const staging_area<const std::byte> staged{header_of(slot).units};
  const feed latest{staged.fed().load()};  // reads [staging]
  acquire_fence<scope::system>();          // acquires [staging]
  release_fence<scope::device>();
  slot.fed.store(latest.bits);  // publishes [feed]
  return latest.ended();
}

}  // namespace warploom::detail
