// Binning on the device: a counting sort in two stages, each of which warps claim like any other work, 32 units at a
// time.
#pragma once

#include <warploom/device/report.cuh>

namespace warploom::detail {

WARPLOOM_FN bins bins_of(const grid& g, const batch_header& header) {
  return {g.sizes, header.most, (header.flags & batch_flag::widths_differ) != 0};
}

/// Turns the count of each key into where it starts, and returns the bounds of this lane's queue. Collective.
WARPLOOM_FN queue_bounds lay_out_queues(const bins& scheme, binning_scratch::histogram& keys) {
  struct levels {
    u32 counts[cost_levels];
  };
  auto own = fetch<levels, 16>(keys.counts + lane_index() * cost_levels);
  u32 units = 0;
  float cost = 0;
  for (u32 level = 0; level < cost_levels; ++level) {
    const u32 count = own.counts[level];
    own.counts[level] = units;
    units += count;
    cost += static_cast<float>(count) * scheme.cost_at(level);
  }
  put<16>(keys.counts + lane_index() * cost_levels, own);
  return {running_sum(units),
          queue_traits::of(scheme.bound(lane_index()), cost / static_cast<float>(larger(units, 1U)))};
}

template <class Unit>
struct alignas(8) entry {
  entry_header header;
  as_words<Unit, 8> unit;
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
      std::memcpy(made.unit.words, &each, sizeof(unit));
      put<8>((sorted ? scratch.unsorted() : scratch.entries()) + index * scratch.stride, made);
      key = bins_of(g, header).key(needed);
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
}

/// The scatter stage: moves an entry to its place.
template <class Unit>
WARPLOOM_FN void scatter_entry(const binning_scratch& scratch, u32 index) {
  const auto placing = fetch<binning_scratch::placing>(scratch.placings() + index);
  const auto moved = fetch<entry<Unit>>(scratch.unsorted() + index * scratch.stride);
  const u32 queue = placing.key / cost_levels;
  const u32 queue_start = queue == 0 ? 0 : fetch<u32>(&scratch.keys().table[queue - 1].end);
  const u32 place = queue_start + fetch<u32>(scratch.keys().counts + placing.key) + placing.rank;
  put<8>(scratch.entries() + place * scratch.stride, moved);
}

/// Does the chunks in hand. Collective.
template <class Task>
WARPLOOM_FN void bin_chunks(const grid& g) {
  seat& self = own_seat();
  const auto header = fetch<batch_header, 16>(&g.slot(self.job.sequence).batch.header);
  const binning_scratch scratch{header.scratch, header.count, sizeof(entry<typename Task::unit>)};
  WARPLOOM_KEEP_ROLLED
  for (u32 chunk = self.hand.begin; chunk != self.hand.end; ++chunk) {
    const u32 index = chunk * warp_size + lane_index();
    if (self.job.kind == work_kind::count) {
      count_chunk<Task>(g, header, scratch, index);
    } else if (index < header.count) {
      scatter_entry<typename Task::unit>(scratch, index);
    }
  }
  on_first_lane([&] { advance(self, self.hand.end - self.hand.begin, {}); });
}

}  // namespace warploom::detail
