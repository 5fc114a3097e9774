// Binning on the device: a counting sort in two phases, which warps claim like any other work.
//
// What they claim is a strand: 32 units from each stretch of the batch. So all of them have something to pull from
// each stretch as the host stages it, and little is left when it has finished.
#pragma once

#include <warploom/device/base/primitives.cuh>
#include <warploom/device/batch/queue_counter.cuh>
#include <warploom/device/batch/slot.cuh>
#include <warploom/device/policy/alignment.hpp>
#include <warploom/device/policy/bins.hpp>
#include <warploom/device/policy/shares.hpp>

namespace warploom::detail {

WARPLOOM_FN u32 strand_count(const geometry& sizes, u32 units) {
  constexpr u32 strands_a_block = 8;  // enough to keep PCIe busy
  return smaller(divide_up(units, warp_size), sizes.blocks * strands_a_block);
}

WARPLOOM_FN bins bins_of(const grid& gpu, u32 count, feed fed) { return {gpu.limits, count, fed.most(), fed.way()}; }

/// The arena that a unit needs on the direct path, or `most_arena_pages` if it cannot go that way. The host has only a
/// bound for units in device memory, and that may be wrong.
WARPLOOM_FN u32 direct_arena_for(const geometry& limits, need unit, feed fed) {
  const bool has_queue = fed.way().by_width ? is_power_of_two(unit.warps) : unit.warps == fed.most().warps;
  if (!has_queue || unit.bytes > limits.max_shared_bytes) return most_arena_pages;
  return smaller(arena_pages_for(limits, divide_up<u32>(unit.bytes, unit.warps)), u32{most_arena_pages});
}

/// Turns the count of each key into where it starts, and fills in the table of queues. Collective.
WARPLOOM_FN void lay_out_queues(const grid& gpu, const bins& scheme, binning_scratch::histogram& keys) {
  struct levels {
    u32 counts[cost_levels];
  };
  auto own = fetch<levels, 16>(keys.counts + lane_index() * cost_levels);
  const queue_total total = scheme.lay_out(own.counts);
  put<16>(keys.counts + lane_index() * cost_levels, own);
  put<8>(keys.table + lane_index(),
         queue_bounds{running_sum(total.units), queue_traits::of(scheme.bound(lane_index()), total.mean_cost)});
  on_first_lane([&] {
    release_fence<scope::device>();
    keys.blocks.store(first_blocks(gpu.sizes.blocks));  // publishes [layout]
  });
}

/// Waits for the warp that is in `lay_out_queues`, and returns the blocks that units are dealt to. Collective.
WARPLOOM_FN u32 await_layout(const binning_scratch::histogram& keys) {
  return on_first_lane([&] {
    u32 blocks = 0;
    while ((blocks = keys.blocks.load()) == 0) nap(100);  // reads [layout]
    acquire_fence<scope::device>();                       // acquires [layout]
    return blocks;
  });
}

/// Waits until the host has staged this unit, or has ended. That depends on nothing but the host. Collective.
WARPLOOM_FN feed await_feed(const batch_slot& slot, u32 unit) {
  return on_first_lane([&] {
    feed fed{};
    while (!(fed = {slot.fed.load()}).covers(unit)) nap(100);  // reads [feed]
    acquire_fence<scope::device>();                            // acquires [feed]
    return fed;
  });
}

/// A unit and its header, as they lie in a queue.
template <class Unit>
struct alignas(8) entry_of {
  entry_header header;
  as_words<Unit, 8> words;

  WARPLOOM_FN static entry_of made_from(u32 index, const Unit& each, need needed) {
    entry_of made{entry_header::of(index, needed), {}};
    std::memcpy(made.words.words, &each, sizeof(Unit));
    return made;
  }
};

WARPLOOM_FN need staged_need(const batch_header& header, u32 index) {
  const staging_area<const std::byte> staged{header.units, header.count};
  return fetch<need>(staged.needs() + std::size_t{index} * sizeof(need));
}

template <class Unit>
WARPLOOM_FN Unit staged_unit(const batch_header& header, u32 index) {
  if constexpr (std::is_integral_v<Unit>) {
    if (header.has(batch_flag::numbered)) return static_cast<Unit>(index);
  }
  const staging_area<const std::byte> staged{header.units, header.count};
  constexpr std::size_t alignment = sizeof(Unit) & ~(sizeof(Unit) - 1);
  return fetch<Unit, alignment>(staged.units() + std::size_t{index} * sizeof(Unit));
}

template <class Unit>
WARPLOOM_FN Unit raw_unit(const batch_header& header, u32 index) {
  if constexpr (std::is_integral_v<Unit>) {
    if (header.has(batch_flag::numbered)) return static_cast<Unit>(index);
  }
  return fetch<Unit>(header.units + std::size_t{index} * sizeof(Unit));
}

/// One warp's part in binning a batch. All public members are collective.
template <class Task>
class binner {
 public:
  WARPLOOM_FN binner(const grid& gpu, u32 sequence)
      : gpu_{gpu},
        slot_{gpu.slot(sequence)},
        header_{header_of(slot_)},
        scratch_{header_.scratch, header_.count, sizeof(entry)},
        step_{strand_count(gpu.limits, header_.count) * warp_size} {}

  /// Makes an entry of each unit, and ranks it among those with the same key. Keys depend on the whole batch, so they
  /// wait for the host to finish.
  WARPLOOM_FN void count(u32 strand) const {
    u32 pulled = strand * warp_size;
    feed fed{};
    for (; !(fed = await_feed(slot_, pulled)).ended(); pulled += step_) {
      put<8>(scratch_.placings() + pulled + lane_index(), pull_staged(pulled + lane_index()));
    }
    if (fed.is_abandoned()) return;
    const bins scheme = bins_of(gpu_, header_.count, fed);
    u32 pages = 0;
    WARPLOOM_KEEP_ROLLED
    for (u32 first = strand * warp_size; first < header_.count; first += step_) {
      const u32 index = first + lane_index();
      need needed{};
      if (first < pulled) {
        needed = fetch<need>(scratch_.placings() + index);
      } else if (index < header_.count && header_.form == unit_form::staged) {
        needed = pull_staged(index);
      } else if (index < header_.count) {
        needed = pull_raw(index);
        if (fed.way().direct) pages = larger(pages, direct_arena_for(gpu_.limits, needed, fed));
      }
      if (fed.way().sorted) rank(index, scheme.key(needed));
    }
    pages = warp_max(pages);
    if (pages > fed.way().arena_pages && lane_index() == 0) slot_.headroom.lower_to(most_arena_pages - pages);
  }

  /// Moves each entry to its place.
  WARPLOOM_FN void scatter(u32 strand) const {
    const bool direct = feed{slot_.fed.load()}.way().direct;
    const u32 blocks = await_layout(scratch_.keys());
    // Lane i holds queue i.
    const auto bounds = fetch<queue_bounds>(scratch_.keys().table + lane_index());
    const u32 start = start_of_queue(bounds.end);
    first_deal::hands cards{};
    if (direct) {
      cards = first_deal{blocks, gpu_.limits.block_warps, extent_of_queue(bounds.end - start, bounds.width())}.cards();
    }
    WARPLOOM_KEEP_ROLLED
    for (u32 first = strand * warp_size; first < header_.count; first += step_) {
      const u32 index = smaller(first + lane_index(), header_.count - 1);
      const auto placing = fetch<binning_scratch::placing>(scratch_.placings() + index);
      const auto moved = fetch<entry>(scratch_.unsorted() + index * scratch_.stride);
      const u32 rank = fetch<u32>(scratch_.keys().counts + placing.key) + placing.rank;
      const u32 queue = placing.key / cost_levels;
      const u32 place = shuffle(start, queue) + shuffle(cards, queue).place(rank);
      if (first + lane_index() < header_.count) put<8>(scratch_.sorted() + place * scratch_.stride, moved);
    }
  }

 private:
  using unit = typename Task::unit;
  using entry = entry_of<unit>;

  WARPLOOM_FN need make_entry(u32 index, const unit& each, need needed) const {
    put<8>(scratch_.unsorted() + index * scratch_.stride, entry::made_from(index, each, needed));
    return needed;
  }

  WARPLOOM_FN need pull_staged(u32 index) const {
    const need needed = staged_need(header_, index);
    return make_entry(index, staged_unit<unit>(header_, index), needed);
  }

  WARPLOOM_FN need pull_raw(u32 index) const {
    const auto each = raw_unit<unit>(header_, index);
    const demand asked = padded<Task>(fetch<Task, 16>(slot_.batch.payload).needs(each));
    return make_entry(index, each, resolve(gpu_.limits, asked, header_.count));
  }

  WARPLOOM_FN void rank(u32 index, u32 key) const {
    const bool valid = index < header_.count;
    const u32 peers = lanes_matching(valid ? key : ~0U);
    const u32 first = valid && rank_in(peers) == 0 ? scratch_.keys().counts[key].add(count_bits(peers)) : 0;
    const u32 place = shuffle(first, lowest_bit(peers)) + rank_in(peers);
    if (valid) put<8>(scratch_.placings() + index, binning_scratch::placing{key, place});
  }

  const grid& gpu_;
  batch_slot& slot_;
  batch_header header_;
  binning_scratch scratch_;
  u32 step_;
};

}  // namespace warploom::detail
