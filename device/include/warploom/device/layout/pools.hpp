// The memory that all the grids of a runtime share: the failure log, the trace, spill memory and nodes.
#pragma once

#include <limits>

#include <warploom/device/base/word.hpp>

namespace warploom::detail {

struct alignas(16) failure_entry {
  mapped_word<u64> batch;  ///< the grid's id above the sequence number
  mapped_word<u64> unit;   ///< the code above the unit's index
};

/// The log is a ring. The host reads a batch's entries soon after it ends, and counts what was overwritten by then.
/// It lies in mapped memory, since a copy may have to wait for the kernel.
inline constexpr u32 failure_log_entries = 1U << 21;

// The failure codes that the runtime itself gives.
inline constexpr int overran_slab_code = std::numeric_limits<int>::min();
inline constexpr int demand_too_large_code = overran_slab_code + 1;
inline constexpr int spawn_capacity_code = overran_slab_code + 2;
inline constexpr int count_too_large_code = overran_slab_code + 3;
inline constexpr int left_unfinished_code = overran_slab_code + 4;

struct trace_event {
  u64 started;
  u32 nanoseconds;
  u32 sequence;
  u32 unit;
  u32 bytes;
  u16 first_page;
  u16 pages;
  u16 block;
  u8 type;
  u8 leader;
  u8 warps;
  bool resident;  ///< false under `launch`, whose batches are numbered apart
};

struct pool_counters {
  alignas(128) device_word<u64> failures;
  alignas(128) device_word<u64> spill_chunks;  ///< a bit for each chunk in use
  device_word<u64> spill_line;                 ///< the best `spill_rank` among the units that wait for chunks, or zero
  alignas(128) device_word<u64> trace_events;
};

inline constexpr u32 spill_chunk_count = 64;

/// What all the grids of a runtime draw on together.
struct pools {
  pool_counters* counters;
  failure_entry* failure_log;
  std::byte* spill;
  u32 spill_chunk_bytes;
  u32 max_spill_bytes;
  std::byte* nodes;
  device_word<u32>* node_map;  ///< a bit for each node in use
  u32 node_words;
  u32 node_bytes;
  u32 node_task_bytes;
  u32 trace_capacity;  ///< zero when tracing is off
  trace_event* trace;
};

/// One `spawn` or `spawn_n`. The children's task, the last task and the last unit follow it.
struct alignas(16) node {
  static constexpr u32 none = ~0U;
  static constexpr u8 no_type = 0xff;

  /// Children, and what they spawned, that have not reported. Works like `batch_slot::count`.
  device_word<u32> pending;
  struct alignas(8) origin {
    u32 parent;  ///< the node that this one reports to, or `none` for the batch
    u32 sequence;
    u32 root;  ///< the submitted unit that it descends from
    u32 children;
    u8 child_type;
    u8 last_type;
  } from;
};

}  // namespace warploom::detail
