// Crews that start beside other work, or after the first round of their batch.
//
// Lane i stands for warp i, or for queue i. All collective.
#pragma once

#include <warploom/device/block/idle_warps.cuh>
#include <warploom/device/scout/announcement.cuh>
#include <warploom/device/scout/muster.cuh>

namespace warploom::detail {

/// The relay joins only a crew that cannot do without it.
WARPLOOM_FN u32 recruits_for(const geometry& sizes, u32 idle, u32 widest) {
  return needs_relay(sizes, widest) ? idle : idle & ~block_arena().relay_mask();
}

/// Starts the crew that is stranded, if there is a group for each of its shares. Until then nothing else starts in the
/// block, and all make way.
WARPLOOM_FN void rescue_crew(const grid& gpu) {
  const arena_lock lock;
  const phase_tag tag = scout_memory().stranded;
  const u32 keeper = scout_memory().stranded_keeper;
  const bool needs_memory = crew_phase::read(gpu, tag).needs_memory();
  const u32 widest = crew_of(keeper).width(crew_of(keeper).next_wet_queue(0));
  const u32 idle = recruits_for(gpu.sizes, idle_warps(gpu, needs_memory), widest);
  if (whole_groups(idle, widest) == 0) return announce(make_way_for({}));
  const u32 first_queue = first_queue_among(idle, lane_index() < crew_queues ? crew_of(keeper).width(lane_index()) : 0);
  grant_parts(gpu, keeper, tag, first_queue, widest > 1, needs_memory);
  wake_crew(keeper, first_queue);
  on_first_lane([] { scout_memory().stranded = {}; });
}

/// Whether to wait for more warps to become idle, as they soon do when a batch ends. One crew of them all makes fewer
/// claims than many small ones, and can run the wide units first. The relay's block stays out of short batches.
WARPLOOM_FN bool is_patient(const grid& gpu, bool has_relay) {
  return on_first_lane([&] {
    u32& since = scout_memory().patient_since;
    const u32 now = static_cast<u32>(nanoseconds()) | 1;
    if (since == 0) since = now;
    return now - since < (has_relay ? gpu.slice_ns : gpu.slice_ns / 2);
  });
}

/// Starts a crew for the batch in view, with a round of the widest queue that the idle warps can serve. A crew that
/// borrows the relay's warp runs one unit, and gives it back. `others` says that other blocks have started. Returns
/// whether another try may do more, even if nothing changes.
WARPLOOM_FN bool start_later_crew(const grid& gpu, const offer& found, const decision& made, bool others) {
  const arena_lock lock;
  announce(made);
  const u32 idle = idle_warps(gpu, any_lane(found.most().pages() != 0));
  const u32 relay = block_arena().relay_mask();
  const u32 keepers = shuffle(idle & ~relay & ~block_arena().keepers(), 0);
  if (keepers == 0 || any_lane(block_arena().request_of(lane_index()) != 0)) return false;
  const bool shy = relay != 0 && others;
  const bool may_wait = any_lane(shy || idle != low_bits(gpu.sizes.block_warps)) && !found.tag.high_priority();
  if (may_wait && is_patient(gpu, shy)) return true;

  const u32 width = found.bounds.width();
  const u32 groups = count_bits(whole_groups(recruits_for(gpu.sizes, idle, width), width)) / width;
  const bool serves = found.left != 0 && groups != 0;
  const u32 widest = warp_max(serves ? width : 0);
  if (widest == 0) return false;
  // Beside the relay, some warps have only narrow groups. Each would hold a share of another queue, and the block would
  // still have them all to run when the others end.
  const bool lags = shy && count_bits(ballot(serves)) > 1;
  const crew_claim wanted{
      .units = serves && width == widest ? smaller(groups, divide_up(found.left, gpu.sizes.blocks)) : 0,
      .refills = serves && !lags && !needs_relay(gpu.sizes, widest),
      .fair = divide_up(warp_sum(work_of(found.left, width)), gpu.sizes.blocks)};
  start_crew(gpu, crew_phase::preview(gpu, found.tag), wanted, recruits_for(gpu.sizes, idle, widest),
             lowest_bit(keepers), false);
  on_first_lane([] { scout_memory().patient_since = 0; });
  return true;
}

}  // namespace warploom::detail
