// A leader's assignment: its work, its room, and the units that it has claimed. All scalar.
//
// Whoever makes an idle warp a leader fills it in, and then sends mail. From then on it is that warp's.
#pragma once

#include <warploom/device/base/primitives.cuh>
#include <warploom/device/block/work.cuh>
#include <warploom/device/layout/block_map.hpp>

namespace warploom::detail {

/// A grant as its leader needs it for each unit.
struct alignas(16) allowance {
  u32 slab_offset;  ///< in bytes from the start of shared memory, past any guard
  i32 slab_bytes;   ///< the largest unit that the slab holds
  u32 group_warps;
  u32 queue_end;  ///< among the entries of the batch
};

/// A leader's dealings with its queue. Times are the low half of the clock.
struct alignas(16) claim_state {
  u32 left;  ///< in the queue, after the last claim
  u32 claimed_at;
  u32 reported_at;
  // These share a word, so that all of this is one load or store.
  u32 run : 31;  ///< units a claim
  u32 may_claim : 1;
};

class assignment {
 public:
  WARPLOOM_FN const work& job() const { return job_; }
  WARPLOOM_FN const allowance& room() const { return room_; }
  WARPLOOM_FN const claim_state& claims() const { return claims_; }
  WARPLOOM_FN range claimed() const { return claimed_; }              ///< those that have not yet run
  WARPLOOM_FN u32 ready_position() const { return ready_position_; }  ///< after `mail::popped`
  WARPLOOM_FN bool has_run() const { return has_run_; }               ///< since `begin`
  WARPLOOM_FN u32 spill_chunk() const { return spill_chunk_; }        ///< the first, while a unit spills
  WARPLOOM_FN bool chained() const { return chain_ != 0; }

  // For whoever makes the grant.

  /// Starts with a new grant. The leader may go on to claim the `left` units before `queue_end`.
  WARPLOOM_FN void begin(const grid& gpu, footprint size, u32 first_page, u32 queue_end, u32 left) {
    const auto now = static_cast<u32>(nanoseconds());
    const u32 guard = gpu.sizes.guard;
    room_ = {.slab_offset = arena_offset + first_page * page_bytes + guard,
             .slab_bytes = smaller<i32>(size.pages() * page_bytes - 2 * guard, gpu.sizes.max_shared_bytes),
             .group_warps = size.warps(),
             .queue_end = queue_end};
    claims_ = {.left = left, .claimed_at = now, .reported_at = now, .run = 1, .may_claim = left != 0};
    has_run_ = false;
  }

  WARPLOOM_FN void set_ready_position(u32 position) { ready_position_ = position; }

  /// This many batches of one unit follow the one that is claimed, for this warp to run in turn.
  WARPLOOM_FN void set_chain(u32 batches) { chain_ = static_cast<u8>(batches); }

  // For either.

  WARPLOOM_FN void take(work job, range units) {
    job_ = job;
    claimed_ = units;
  }

  // For the leader.

  WARPLOOM_FN void keep(range units) { claimed_ = units; }
  WARPLOOM_FN void note_run(u32 units) { has_run_ = has_run_ || units != 0; }
  WARPLOOM_FN void note_claim(claim_state claims) { claims_ = claims; }
  WARPLOOM_FN void note_report(u32 now) { claims_.reported_at = now; }
  WARPLOOM_FN void note_spill(u32 chunk) { spill_chunk_ = static_cast<u8>(chunk); }
  WARPLOOM_FN void shorten_chain() { --chain_; }
  WARPLOOM_FN void let_go_of_node() { job_.kind = work_kind::let_go; }

  /// The unit has failed, spawned or been dropped, so its batch's counter must tell how the batch ends.
  WARPLOOM_FN void use_counter() { job_.skips_counter = false; }

 private:
  work job_;
  allowance room_;
  claim_state claims_;
  range claimed_;
  u32 ready_position_;
  bool has_run_;
  u8 chain_;
  u8 spill_chunk_;
};

WARPLOOM_FN assignment& assignment_of(u32 warp) { return warp_map::assignment::as<assignment>(shared_base(), warp); }
WARPLOOM_FN assignment& own_assignment() { return assignment_of(warp_index()); }

}  // namespace warploom::detail
