// The state that a grid keeps in device memory, and the kernel's one parameter. All of it starts zeroed.
#pragma once

#include <warploom/device/layout/pools.hpp>
#include <warploom/device/layout/ring.hpp>
#include <warploom/device/layout/slot.hpp>
#include <warploom/device/layout/staging.hpp>

namespace warploom::detail {

/// The batches that a launch has left in flight, as its relay knew them.
struct relay_backlog {
  device_word<u32> left;  ///< nonzero until a launch has taken them over
  device_word<u32> retired;
  device_word<u32> posted[warp_size];
  device_word<u32> waiting[warp_size];
  device_word<u32> overlapping[warp_size];
};

/// Written by the relay.
struct alignas(128) relay_words {
  /// The tag that each running batch started with, or zero. Each block's scout polls it.
  device_word<u32> board[warp_size];

  // What the relay of one launch leaves to the next.
  alignas(128) device_word<u32> next_sequence;
  device_word<u32> cancel_epoch;
  relay_backlog backlog;

  device_word<u64> heartbeat;  ///< the device's clock, for the host to measure `activity::started` against
};

/// What the blocks tell each other. Written in batch/.
struct alignas(128) grid_signals {
  // Scouts poll these with one load.
  static constexpr u32 stop = 0;       ///< set for the relay, cleared by the last block to leave
  static constexpr u32 arrivals = 1;   ///< blocks of this launch that have started
  static constexpr u32 available = 2;  ///< signed: items in the ready queue that nobody has spoken for
  static constexpr u32 hungry = 3;     ///< blocks that have idle warps and nothing for them
  static constexpr u32 tickets = 4;    ///< taken by blocks that are ready for a piece
  static constexpr u32 dealt = 5;      ///< the tickets before this one have a piece; written by the relay
  device_word<u32> polled[8];

  alignas(128) device_word<u32> departures;
};

struct grid_control {
  relay_words relay;
  grid_signals signals;
  device_word<u32> faulting;  ///< see `stop_with_fault`
};

/// Positions among a batch's entries, or among a node's children.
struct alignas(8) range {
  u32 begin;
  u32 end;

  WARPLOOM_FN u32 size() const { return end - begin; }
  WARPLOOM_FN bool empty() const { return begin == end; }
};

/// Some units that are ready to run, outside a batch's queues.
struct item {
  enum : u32 {
    batch,     ///< positions in a phase; `source` is its tag
    children,  ///< indices of a `spawn_n`; `source` is the node
    last,      ///< the spawned unit or continuation of node `source`
  };

  u32 source;
  u32 begin;
  u32 end : 30;
  u32 kind : 2;

  WARPLOOM_FN static item of(u32 kind, u32 source, range units) {
    return {source, units.begin, units.end & low_bits(30), kind & 3};
  }
};

/// A place in the ready queue, which all blocks share.
struct alignas(16) ready_cell {
  device_word<u32> turn;  ///< says whether a writer or a reader is next, and on which lap; its release publishes `held`
  item held;
};

/// Where the ready queue begins and ends. With spawning, that queue and the stacks are large, so the grids of all
/// `launch` calls share them and take turns.
struct ready_ends {
  alignas(128) device_word<u32> head;
  alignas(128) device_word<u32> tail;
  alignas(128) device_word<u32> borrowed;  ///< nonzero while such a grid has its turn; written by that grid's relay
};

/// How many items a warp can keep to itself.
inline constexpr u32 stack_depth = 64;

/// What a warp is running, for `batch::running`. Each has its own sector.
struct alignas(32) activity {
  device_word<u64> unit;     ///< the sequence number above the unit's index
  device_word<u64> started;  ///< zero between units
};

inline constexpr u64 forever = ~u64{0};

struct grid {
  geometry sizes;   ///< of this launch
  geometry limits;  ///< with the full arena and a block an SM. Binning works from these, since it can span launches
  u32 part_bytes;   ///< `sizes.part_pages()`, without the division
  u32 dense;        ///< nonzero for two blocks an SM, of the worker that has only the direct path
  u32 carve_out;    ///< the percentage of an SM's shared memory that its blocks take
  u32 takes_over;   ///< nonzero if it can run whatever an earlier launch has left in flight
  u32 id;
  u32 launch;
  u32 slot_mask;
  u32 solo;      ///< nonzero for `launch`: run one batch, whatever the doorbell says, and leave
  u32 slice_ns;  ///< how long a warp runs units before it looks up
  u32 ready_mask;
  u32 ready_limit;  ///< beyond this many available items, the ready queue takes no more spawned work
  u64 idle_ns;

  mapped_memory host;
  grid_control* control;
  batch_slot* slots;
  device_word<u32>* outcomes;  ///< twice the ring, so that an outcome outlives every batch that can name it
  ready_ends* ready;
  ready_cell* ready_cells;
  device_word<u64>* piece_cells;  ///< each a `piece_cell`; null under `launch`
  item* stacks;
  activity* activities;
  pools pool;

  /// The doorbell as it was when this launch was queued. It saves a kernel that has just woken one trip to the host.
  u32 first_bell[warp_size];  ///< the low half of each word
  u32 first_stamp;
  u32 graphs;  ///< nonzero for the worker that also runs graphs

  WARPLOOM_FN u32 warp_number(u32 block, u32 warp) const { return block * sizes.block_warps + warp; }
  WARPLOOM_FN bool hooks_every_unit() const { return (pool.trace_capacity | sizes.guard) != 0; }
  WARPLOOM_FN batch_slot& slot(u32 sequence) const { return slots[sequence & slot_mask]; }
  WARPLOOM_FN device_word<u32>& outcome_of(u32 sequence) const { return outcomes[sequence & (2 * slot_mask + 1)]; }
};

}  // namespace warploom::detail
