// Opening a batch's queues, and binning its units on the device first if the host has not.
//
// Binning is a counting sort in two stages, each of which warps claim like any other work, 32 units at a time. Whoever
// ends a stage opens the next, so nothing waits for a block that has not started.
#pragma once

#include <warploom/device/report.cuh>
#include <warploom/device/warp.cuh>

namespace warploom::detail {

/// Opens a stage for claims. Lane i gives the bounds of queue i. Collective.
WARPLOOM_FN void open_stage(batch_slot& slot, stage_tag tag, queue_bounds bounds) {
  queue_state& queue = slot.queues[lane_index()];
  const u32 start = shuffle(bounds.end, lane_index() - 1);
  queue.end.store(bounds.end);
  queue.most.store(bounds.most.bits);
  if (lane_index() == queue_count - 1) slot.count.store(bounds.end);
  sync_warp();
  release_fence<scope::device>();
  queue.counter.store(ticket::of(tag, bounds.end - (lane_index() == 0 ? 0 : start)).bits);
}

WARPLOOM_FN queue_bounds one_queue(const sizing& sizes, const batch_header& header) {
  return {header.count, shape::of(slab_pages(sizes, header.most.bytes), header.most.warps)};
}

WARPLOOM_FN queue_bounds chunks_of(const batch_header& header) {
  return {divide_up(header.count, warp_size), shape::of(0, 1)};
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
    keys.occupied.store(0);
  }
  open_stage(slot, tag,
             unbinned ? chunks_of(header)
             : header.form == unit_form::binned
                 ? fetch<queue_bounds>(header.units + lane_index() * sizeof(queue_bounds))
                 : one_queue(g.sizes, header));
  return tag;
}

/// Turns the count of each key into where it starts, and returns the bounds of this lane's queue. Collective.
WARPLOOM_FN queue_bounds lay_out_queues(const sizing& sizes, binning_scratch::histogram& keys, u32 widest) {
  struct alignas(16) quarter {
    u32 counts[size_classes / warp_size];
  };
  queue_bounds own{};
  u32 total = 0;
  for (u32 occupied = shuffle(keys.occupied.load(), 0); occupied != 0; occupied &= occupied - 1) {
    const u32 queue = lowest_bit(occupied);
    const u32 first_key = queue * size_classes + lane_index() * (size_classes / warp_size);
    auto mine = fetch<quarter>(keys.counts + first_key);
    u32 sum = 0;
    u32 largest = ~0U;
    for (u32 at = 0; at < size_classes / warp_size; ++at) {
      const u32 count = mine.counts[at];
      if (count != 0 && sum == 0) largest = first_key + at;
      mine.counts[at] = sum;
      sum += count;
    }
    const u32 start = total + warp{}.exclusive_scan(sum, cuda::std::plus<>{});
    for (u32& count : mine.counts) count += start;
    put<16>(keys.counts + first_key, mine);
    total += warp_sum(sum);
    largest = warp_min(largest);
    if (lane_index() == queue) own.most = queue_shape(sizes, largest, widest);
    if (lane_index() >= queue) own.end = total;
  }
  return own;
}

/// Opens what follows the binning stage that this warp has ended. Collective.
WARPLOOM_FN void open_next_stage(const grid& g) {
  const stage_tag ended = own_seat().ended;
  batch_slot& slot = g.slot(ended.batch());
  const auto header = fetch<batch_header, 16>(&slot.batch.header);
  binning_scratch::histogram& keys = binning_scratch{header.scratch}.keys();
  const bool sorted = (header.flags & batch_flag::sorted) != 0;
  const bool scatter = sorted && ended.step() == stage::count;
  if (scatter) put<8>(keys.table + lane_index(), lay_out_queues(g.sizes, keys, header.most.warps));
  open_stage(slot, ended.at(scatter ? stage::scatter : stage::run),
             scatter  ? chunks_of(header)
             : sorted ? fetch<queue_bounds>(keys.table + lane_index())
                      : one_queue(g.sizes, header));
  on_first_lane([] { own_seat().ended = {}; });
}

template <class Unit>
struct alignas(8) entry {
  entry_header header;
  std::byte unit[align_up(sizeof(Unit), 8)];
};

/// The count stage: makes an entry of each unit in a chunk, and ranks it among those with the same key. Collective.
template <class Task>
WARPLOOM_FN void count_chunk(const grid& g, const batch_header& header, const binning_scratch& scratch, u32 index) {
  using unit = typename Task::unit;
  const bool valid = index < header.count;
  const bool sorted = (header.flags & batch_flag::sorted) != 0;
  u32 key = ~0U;
  if (valid) {
    const auto make_entry = [&](const unit& each, need needed) {
      entry<unit> made{entry_header::of(index, needed), {}};
      std::memcpy(made.unit, &each, sizeof(unit));
      put<8>((sorted ? scratch.unsorted() : scratch.entries()) + index * scratch.stride, made);
      key = sort_key(g.sizes, needed, header.most.cost);
    };
    const std::size_t offset = std::size_t{index} * sizeof(unit);
    if (header.form == unit_form::staged) {
      const auto needed = fetch<need>(header.units + std::size_t{index} * sizeof(need));
      make_entry(
          fetch<unit, sizeof(unit) & ~(sizeof(unit) - 1)>(header.units + staged_units_offset(header.count) + offset),
          needed);
    } else {
      const auto each = fetch<unit>(header.units + offset);
      make_entry(each, resolve(g.sizes, fetch<Task, 16>(own_seat().job.task).needs(each), header.count));
    }
  }
  if (!sorted) return;
  const u32 peers = lanes_matching(key);
  const u32 first = valid && rank_in(peers) == 0 ? scratch.keys().counts[key].add(count_bits(peers)) : 0;
  const u32 rank = shuffle(first, lowest_bit(peers)) + rank_in(peers);
  if (valid) put<8>(scratch.placings() + index, binning_scratch::placing{key, rank});
  const u32 queues = warp_or(valid ? bit(key / size_classes) : 0);
  if (lane_index() == 0) scratch.keys().occupied.set_bits(queues);
}

/// The scatter stage: moves an entry to its place.
template <class Unit>
WARPLOOM_FN void scatter_entry(const binning_scratch& scratch, u32 index) {
  const auto placing = fetch<binning_scratch::placing>(scratch.placings() + index);
  const auto moved = fetch<entry<Unit>>(scratch.unsorted() + index * scratch.stride);
  put<8>(scratch.entries() + (fetch<u32>(scratch.keys().counts + placing.key) + placing.rank) * scratch.stride, moved);
}

/// Does the chunks in hand. Collective.
template <class Task>
WARPLOOM_FN void bin_chunks(const grid& g) {
  seat& self = own_seat();
  const auto header = fetch<batch_header, 16>(&g.slot(self.job.sequence).batch.header);
  const binning_scratch scratch{header.scratch, header.count, sizeof(entry<typename Task::unit>)};
  WARPLOOM_KEEP_ROLLED
  for (u32 chunk = self.begin; chunk != self.end; ++chunk) {
    const u32 index = chunk * warp_size + lane_index();
    if (self.job.kind == work_kind::count) {
      count_chunk<Task>(g, header, scratch, index);
    } else if (index < header.count) {
      scatter_entry<typename Task::unit>(scratch, index);
    }
  }
  on_first_lane([&] { advance(self, self.end - self.begin); });
}

}  // namespace warploom::detail
