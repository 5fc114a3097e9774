// Opening a batch's queues for claims, stage by stage. Whoever ends a stage opens the next, so nothing waits for a
// block that has not started.
#pragma once

#include <warploom/device/binning.cuh>

namespace warploom::detail {

/// Opens a stage for claims. Lane i gives the bounds of queue i. Collective.
WARPLOOM_FN void open_stage(batch_slot& slot, stage_tag tag, queue_bounds bounds) {
  queue_state& queue = slot.queues[lane_index()];
  const u32 units = own_part(bounds.end);
  queue.bounds.store(same_bits<u64>(bounds));
  if (lane_index() == queue_count - 1) slot.count.store(bounds.end);
  // The stage cannot end before every counter with units is set, but it could before an empty one is. Set those first.
  if (units == 0) queue.counter.store(ticket::of({}, 0).bits);
  sync_warp();
  release_fence<scope::device>();
  if (units != 0) queue.counter.store(ticket::of(tag, units).bits);
}

WARPLOOM_FN queue_bounds one_queue(const sizing& sizes, const batch_header& header) {
  return {header.count, queue_traits::of(shape::of(slab_pages(sizes, header.most.bytes), header.most.warps), 1)};
}

WARPLOOM_FN queue_bounds chunks_of(const batch_header& header) {
  return {divide_up(header.count, warp_size), queue_traits::of(shape::of(0, 1), 1)};
}

/// Opens a batch's first stage, and returns its tag. Collective.
WARPLOOM_FN stage_tag open_batch(const grid& g, u32 sequence) {
  batch_slot& slot = g.slot(sequence);
  const auto header = fetch<batch_header, 16>(&slot.batch.header);
  const bool unbinned = header.form >= unit_form::staged;
  const stage_tag tag =
      stage_tag::of(sequence, unbinned ? stage::count : stage::run, header.flags & batch_flag::urgent);
  if (unbinned && (header.flags & batch_flag::sorted) != 0) {
    struct four {
      u32 zeros[4];
    };
    binning_scratch::histogram& keys = binning_scratch{header.scratch}.keys();
    WARPLOOM_KEEP_ROLLED
    for (u32 key = lane_index() * 4; key < sort_keys; key += warp_size * 4) put<16>(keys.counts + key, four{});
  }
  open_stage(slot, tag,
             unbinned ? chunks_of(header)
             : header.form == unit_form::binned
                 ? fetch<queue_bounds>(header.units + lane_index() * sizeof(queue_bounds))
                 : one_queue(g.sizes, header));
  return tag;
}

/// Opens what follows the binning stage that this warp has ended. Collective.
WARPLOOM_FN void open_next_stage(const grid& g) {
  const stage_tag ended = own_seat().ended;
  batch_slot& slot = g.slot(ended.batch());
  const auto header = fetch<batch_header, 16>(&slot.batch.header);
  binning_scratch::histogram& keys = binning_scratch{header.scratch}.keys();
  const bool sorted = (header.flags & batch_flag::sorted) != 0;
  const bool scatter = sorted && ended.step() == stage::count;
  if (scatter) put<8>(keys.table + lane_index(), lay_out_queues(bins_of(g, header), keys));
  open_stage(slot, ended.at(scatter ? stage::scatter : stage::run),
             scatter  ? chunks_of(header)
             : sorted ? fetch<queue_bounds>(keys.table + lane_index())
                      : one_queue(g.sizes, header));
  on_first_lane([] { own_seat().ended = {}; });
}

}  // namespace warploom::detail
