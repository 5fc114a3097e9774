// Opening a batch's queues for claims, phase by phase. Whoever ends a phase opens the next, so nothing waits for a
// block that has not started.
#pragma once

#include <warploom/device/batch/completion.cuh>
#include <warploom/device/batch/sort.cuh>

namespace warploom::detail {

/// Opens a phase for claims. Lane i gives the bounds of queue i. Collective.
WARPLOOM_FN void open_phase(const grid& gpu, phase_tag tag, queue_bounds bounds) {
  const queue_counter queue = queue_counter::of(gpu, tag, lane_index());
  const bool exists = lane_index() < queues_of(tag);
  const u32 units = units_of_queue(tag, bounds.end);
  if (exists) queue.set_bounds(bounds);
  if (lane_index() == queue_count - 1) gpu.slot(tag.batch()).count.store(bounds.end);
  // The phase cannot end before every counter with units is set, but it could before an empty one is. Set those first.
  if (exists && units == 0) queue.open({}, 0);
  converge_warp();
  release_fence<scope::device>();
  if (units != 0) queue.open(tag, units);  // publishes [phase]
}

WARPLOOM_FN queue_bounds one_queue(const geometry& sizes, u32 count, need most) {
  return {count, queue_traits::of(footprint::of(slab_pages(sizes, most.bytes), most.warps), 1)};
}

WARPLOOM_FN queue_bounds strands_of(const geometry& sizes, u32 count) {
  return {strand_count(sizes, count), queue_traits::of(footprint::of(0, 1), 1)};
}

/// Readies a batch for its count phase. Collective.
WARPLOOM_FN void prepare_binning(batch_slot& slot, const batch_header& header) {
  if (lane_index() == 0) {
    const bool unfinished = header.has(batch_flag::unfinished);
    slot.fed.store((unfinished ? feed::partial(0) : feed::complete(header.most, header.way())).bits);
    slot.headroom.store(most_arena_pages);
  }
  // Scouts watch these for the batch's next phase, and a tag from long ago could pass for that.
  queue_counter{slot, lane_index()}.open({}, 0);
  if (!binning_scratch::may_sort(header.flags)) return;
  struct four {
    u32 zeros[4];
  };
  binning_scratch::histogram& keys = binning_scratch{header.scratch}.keys();
  for (u32 key = 0; key < sort_keys; key += warp_size * 4) put<16>(keys.counts + key + lane_index() * 4, four{});
  if (lane_index() == 0) keys.blocks.store(0);
}

/// Opens a batch's first phase, and returns its tag. Collective.
WARPLOOM_FN phase_tag open_batch(const grid& gpu, u32 sequence, const batch_header& header) {
  const bool unbinned = binned_on_device(header.form);
  const phase first = unbinned ? phase::count : header.has(batch_flag::direct) ? phase::direct : phase::placed;
  const phase_tag tag = phase_tag::of(sequence, first, header.has(batch_flag::high_priority));
  queue_bounds bounds = one_queue(gpu.limits, header.count, header.most);
  if (header.form == unit_form::binned)
    bounds = fetch<queue_bounds>(header.units + lane_index() * sizeof(queue_bounds));
  if (unbinned) {
    prepare_binning(gpu.slot(sequence), header);
    bounds = strands_of(gpu.limits, header.count);
  }
  open_phase(gpu, tag, bounds);
  return tag;
}

/// Lets the units of a batch that has been binned here run. If they need another geometry than this launch has, the
/// relay will leave them to the next. Nobody else reads the header meanwhile. Collective.
WARPLOOM_FN void open_binned_units(const grid& gpu, phase_tag earlier) {
  batch_slot& slot = gpu.slot(earlier.batch());
  const batch_header header = header_of(slot);
  const feed fed{slot.fed.load()};
  const route way = fed.way();
  const u32 pages = larger(way.arena_pages, most_arena_pages - slot.headroom.load());
  const bool direct = way.direct && pages <= gpu.limits.arena_pages;
  const bool fits = smaller(pages, gpu.limits.arena_pages) <= gpu.sizes.arena_pages && (direct || gpu.dense == 0);
  const binning_scratch scratch{header.scratch, header.count, header.entry_bytes};
  on_first_lane([&] {
    slot.batch.header.units = way.sorted ? scratch.sorted() : scratch.unsorted();
    slot.outgrown.store(fits ? 0 : 1);
  });
  if (!fits) return;
  open_phase(gpu, phase_tag::of(earlier.batch(), direct ? phase::direct : phase::placed, earlier.high_priority()),
             way.sorted ? fetch<queue_bounds>(scratch.keys().table + lane_index())
                        : one_queue(gpu.limits, header.count, fed.most()));
}

/// Opens what follows a binning phase that this warp has ended. Collective.
WARPLOOM_FN void open_next_phase(const grid& gpu, phase_tag ended) {
  batch_slot& slot = gpu.slot(ended.batch());
  const batch_header header = header_of(slot);
  const feed fed{slot.fed.load()};
  if (fed.is_abandoned()) {
    on_first_lane([&] {
      mark_dropped(slot);
      end_batch(gpu, fetch<u32>(&slot.sequence), {batch_counter::trouble});
    });
  } else if (fed.way().sorted && ended.is(phase::count)) {
    // Crews take about as long to start as this warp does to lay out the queues, so they do that meanwhile.
    const phase_tag next = phase_tag::of(ended.batch(), phase::scatter, ended.high_priority());
    open_phase(gpu, next, strands_of(gpu.limits, header.count));
    lay_out_queues(gpu, bins_of(gpu, header.count, fed), binning_scratch{header.scratch}.keys());
  } else {
    open_binned_units(gpu, ended);
  }
}

}  // namespace warploom::detail
