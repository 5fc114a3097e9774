// How one launch leaves its batches in flight to a later one, which has another geometry. All collective.
//
// The blocks end what they have claimed, and the rest stays in the queues. So only what the relay keeps in shared
// memory must be saved. The end of the kernel publishes it.
#pragma once

#include <warploom/device/batch/phases.cuh>
#include <warploom/device/relay/state.cuh>

namespace warploom::detail {

/// The board is cleared, since a launch in between must find nothing to run.
WARPLOOM_FN void leave_backlog(const grid& gpu, const relay_state& state) {
  const u32 lane = lane_index();
  relay_backlog& backlog = gpu.control->relay.backlog;
  gpu.control->relay.board[lane].store(0);
  backlog.posted[lane].store(relay_memory().posted[lane]);
  backlog.waiting[lane].store(relay_memory().waiting[lane].load());
  backlog.overlapping[lane].store(relay_memory().overlapping[lane].load());
  if (lane != 0) return;
  backlog.retired.store(state.retired);
  backlog.left.store(1);
}

/// Whether the batch in this lane's board entry has been binned, and needs another geometry to run in.
WARPLOOM_FN bool posted_is_outgrown(const grid& gpu) {
  const phase_tag posted{relay_memory().posted[lane_index()]};
  return posted.bits != 0 && gpu.slot(posted.batch()).outgrown.load() != 0;
}

WARPLOOM_FN void take_backlog(const grid& gpu, relay_state& state) {
  const u32 lane = lane_index();
  relay_backlog& backlog = gpu.control->relay.backlog;
  const phase_tag posted{backlog.posted[lane].load()};
  relay_memory().posted[lane] = posted.bits;
  relay_memory().waiting[lane].store(backlog.waiting[lane].load());
  relay_memory().overlapping[lane].store(backlog.overlapping[lane].load());
  state.retired = backlog.retired.load();
  --state.cancel_epoch;  // so that the first poll finds out which of them are cancelled
  WARPLOOM_KEEP_ROLLED
  for (u32 entries = ballot(posted_is_outgrown(gpu)); entries != 0; entries &= entries - 1) {
    open_binned_units(gpu, shuffle(posted, lowest_bit(entries)));
  }
  converge_warp();
  gpu.control->relay.board[lane].store(posted.bits);
  on_first_lane([&] {
    backlog.left.store(0);
    bar_dealing(state, state.next);
  });
}

}  // namespace warploom::detail
