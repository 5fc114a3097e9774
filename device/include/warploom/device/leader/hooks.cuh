// What a leader does around a unit that failed, is traced, or is tracked by the host, and so that `batch::running` can
// see any unit. All scalar.
#pragma once

#include <warploom/device/batch/completion.cuh>
#include <warploom/device/batch/slot.cuh>
#include <warploom/device/block/faults.cuh>
#include <warploom/device/leader/state.cuh>

namespace warploom::detail {

WARPLOOM_FN activity& activity_of(const grid& gpu, u32 warp) {
  return gpu.activities[gpu.warp_number(block_index(), warp)];
}

/// Says which unit this warp is about to lead. Nothing waits for the store to device memory. It cannot be left until
/// the host asks, since by then every warp of the block may be stuck in a unit.
WARPLOOM_FN void show_unit(const grid& gpu, u32 warp, u32 sequence, entry_header unit) {
  activity& doing = activity_of(gpu, warp);
  store_pair(doing.unit, u64{sequence} << 32 | unit.index(), doing.started, nanoseconds());
}

/// The batch of that unit. This takes a trip to device memory, but no register until then.
WARPLOOM_FN u32 shown_sequence(const grid& gpu) {
  return static_cast<u32>(activity_of(gpu, warp_index()).unit.load() >> 32);
}

WARPLOOM_FN void show_no_unit(const grid& gpu) { activity_of(gpu, warp_index()).started.store(0); }

/// What the hooks must know of a unit, besides its status.
struct unit_origin {
  u32 sequence;
  slab memory;
  u8 type;
  bool submitted;
};

WARPLOOM_FN void log_failure(const grid& gpu, u32 sequence, u32 unit, int code) {
  const u64 position = gpu.pool.counters->failures.add(1);
  failure_entry& entry = gpu.pool.failure_log[position % failure_log_entries];
  entry.batch.store(u64{gpu.id} << 32 | sequence);
  entry.unit.store(u64{static_cast<u32>(code)} << 32 | unit);
  count_failure(gpu.slot(sequence), position);
}

/// For the unit that this warp has led, whether or not it has failed.
WARPLOOM_FN void log_own_failure(const grid& gpu, u32 sequence) {
  if (!own_status().failed()) return;
  own_status().take_failure([&](int code) { log_failure(gpu, sequence, unit_led_by(warp_index()), code); });
}

WARPLOOM_FN void trace_unit(const grid& gpu, const unit_origin& from) {
  const u64 position = gpu.pool.counters->trace_events.add(1);
  if (position >= gpu.pool.trace_capacity) return;
  const u64 now = nanoseconds();
  const u32 length = static_cast<u32>(now) - own_start_time();
  const entry_header unit = own_status().unit();
  gpu.pool.trace[position] = {.started = now - length,
                              .nanoseconds = length,
                              .sequence = from.sequence,
                              .unit = unit.index(),
                              .bytes = unit.bytes(),
                              .first_page = static_cast<u16>(from.memory.first_page()),
                              .pages = static_cast<u16>(from.memory.pages()),
                              .block = static_cast<u16>(block_index()),
                              .type = from.type,
                              .leader = static_cast<u8>(warp_index()),
                              .warps = static_cast<u8>(unit.warps()),
                              .resident = gpu.solo == 0};
}

/// Sets the byte that `batch::unit_ready` reads.
WARPLOOM_FN void mark_ready(u8* mark) {
  release_fence<scope::system>();
#ifdef __CUDA_ARCH__
  *static_cast<volatile u8*>(mark) = 1;  // publishes [unit]
#else
  __atomic_store_n(mark, u8{1}, __ATOMIC_RELEASE);
#endif
}

/// Does all that the unit which has just ended calls for, except counting it.
WARPLOOM_FN void after_unit(const grid& gpu, const unit_origin& from) {
  log_own_failure(gpu, from.sequence);
  if (gpu.pool.trace_capacity != 0) trace_unit(gpu, from);
  if (!from.submitted) return;
  if (u8* marks = header_of(gpu.slot(from.sequence)).marks) mark_ready(marks + own_status().unit().index());
}

}  // namespace warploom::detail
