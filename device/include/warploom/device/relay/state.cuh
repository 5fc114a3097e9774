// What the relay keeps. Only the block that has the relay uses it.
#pragma once

#include <warploom/device/base/primitives.cuh>
#include <warploom/device/layout/block_map.hpp>
#include <warploom/device/layout/grid.hpp>

namespace warploom::detail {

/// In registers, except while the relay's warp assists a unit.
struct relay_state {
  u64 busy_at;
  u32 next;       ///< the sequence number of the next record to take from the ring
  u32 published;  ///< as last read
  u32 retired;    ///< all batches before this one have ended
  u32 cancel_epoch;
  u32 cancelling;  ///< a bit for each board entry whose queues are to be emptied
  u32 rover;       ///< the last 32 slots that were searched for overlapping batches
  u32 polled_at;   ///< the low half of the clock
  u32 reported_at;
  // These share a register.
  u32 dismissed : 1;
  u32 fenced_off : 1;  ///< the next record belongs to a later launch
  u32 closed : 1;
  u32 primed : 1;    ///< `first_bell` announces the next record
  u32 in_order : 1;  ///< the newest batch waits for all earlier ones, as the next probably will
  u32 restarts : 1;  ///< a batch may be ready that the next turn would not notice
  u32 relieved : 1;  ///< it is to leave the batches in flight to a later launch
  u32 at_fence : 1;  ///< the oldest batch in flight belongs to a later launch
  u32 may_deal : 1;  ///< there may be a batch to deal
  u32 holds : 1;     ///< a batch that can be dealt is waiting for blocks
};

/// Sequence numbers. Each counts only while `is_ahead`.
struct dealer_state {
  u32 next;          ///< the batches in flight before this one are all dealt
  u32 wanted_until;  ///< after the newest that can be dealt
  u32 barred_until;  ///< after the newest that was started otherwise
  u32 held;          ///< the last that had to wait for blocks
  u32 held_since;    ///< the low half of the clock
};

struct relay_tables {
  relay_state saved;
  dealer_state dealer;
  u32 early_until;  ///< see `doorbell::cancel_epoch`
  u32 first_bell[warp_size];
  bool inherits;            ///< an earlier launch has left batches in flight, and it has yet to take them
  u32 posted[warp_size];    ///< its copy of the board
  block_word<u32> feeding;  ///< a bit for each board entry whose batch the host is still staging

  block_word<u32> waiting[most_ring_slots / warp_size];      ///< a bit for each slot whose batch has not started
  block_word<u32> overlapping[most_ring_slots / warp_size];  ///< those among them that need not wait their turn
};

WARPLOOM_FN relay_tables& relay_memory() { return block_map::relay::as<relay_tables>(shared_base()); }

/// The batches in these of 32 slots wait no longer. Scalar.
WARPLOOM_FN void mark_started(u32 slots, u32 started) {
  relay_memory().waiting[slots].keep_bits(~started);
  relay_memory().overlapping[slots].keep_bits(~started);
}

/// Whether `end` lies after `from`, within the length of a ring. One from long ago does not.
WARPLOOM_FN bool is_ahead(u32 end, u32 from) { return end - from - 1 < most_ring_slots; }

/// Notes that the batches before `end` may be taking warps that tickets stand for. Scalar.
WARPLOOM_FN void bar_dealing(const relay_state& state, u32 end) {
  u32& barred = relay_memory().dealer.barred_until;
  if (!is_ahead(barred, state.retired) || precedes(barred, end)) barred = end;
}

/// The sequence number of the batch in this lane's board entry.
WARPLOOM_FN u32 posted_sequence(const relay_state& state) {
  return state.next - ((state.next - phase_tag{relay_memory().posted[lane_index()]}.batch()) & low_bits(28));
}

}  // namespace warploom::detail
