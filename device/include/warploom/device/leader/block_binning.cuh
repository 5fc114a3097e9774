// How a block of a `piece_launch` bins its own share of the units, so that no block waits for another.
//
// It takes them a *stint* at a time, one for each thread, and runs each stint as a piece.
#pragma once

#include <warploom/device/batch/piece_launch.cuh>
#include <warploom/device/batch/sort.cuh>
#include <warploom/device/leader/piece_units.cuh>

namespace warploom::detail {

/// What a block has yet to do. Its first thread writes this, between barriers.
struct block_stints {
  range alone;  ///< entries of the last stint that need the block to themselves
  u32 stint;
  u32 count;  ///< of the batch
};

/// A block's keys are a width's queue and four levels of cost. Then come the units that need the block to themselves.
struct block_bins {
  static constexpr u32 levels = 4;
  static constexpr u32 alone = crew_queues * levels;
  static constexpr u32 none = warp_size - 1;

  block_word<u32> counts[warp_size];
  block_stints rest;
};

WARPLOOM_FN block_bins& own_bins() { return block_map::piece_bins::as<block_bins>(shared_base()); }

WARPLOOM_FN bool is_first_thread() { return warp_index() == 0 && lane_index() == 0; }

/// How many units the blocks of this kernel are to bin. Scalar.
WARPLOOM_FN u32 units_to_bin(const piece_launch& job) {
  if (job.is_second) return job.slot(job.sequence).left_over.load();
  if (job.counter.word == nullptr) return job.header.count;
  const u32 count = agree_on_count(job);
  return count <= job.counter.bound ? bundles_for(count, job.counter.shift) : 0;
}

/// The task as it is to run, once `units_to_bin` has returned. Scalar.
template <class Task>
WARPLOOM_FN decltype(auto) with_agreed_count([[maybe_unused]] const piece_launch& job, const Task& task) {
  if constexpr (is_bundled<Task>) {
    Task counted = task;
    if (job.counter.word != nullptr) counted.bundles.count = agreed_count(job);
    return counted;
  } else {
    return task;
  }
}

/// Scalar.
WARPLOOM_FN u32 block_key(const piece_launch& job, need unit) {
  const u32 even_width = job.table.even_width;
  const bool has_queue = even_width != 0 ? unit.warps == even_width : is_power_of_two(unit.warps);
  if (!has_queue || unit.bytes > smaller(unit.warps * job.part_bytes, job.limits.max_shared_bytes)) {
    return job.is_last ? block_bins::alone : block_bins::none;
  }
  // A level spans a factor of four. With no cost to go by, larger units are the likelier to take long.
  const need most = job.header.most;
  const u32 top = most.cost != 0 ? most.cost : cost_code(static_cast<float>(job.part_bytes));
  const u32 own = most.cost != 0 ? unit.cost : cost_code(static_cast<float>(unit.bytes));
  return crew_queue_of(unit.warps) * block_bins::levels +
         smaller((top - smaller(own, top)) / 256, block_bins::levels - 1);
}

WARPLOOM_FN std::byte* block_entries(const piece_launch& job) {
  return job.header.scratch + std::size_t{block_index()} * job.block_room * job.header.entry_bytes;
}

/// The unit that a thread bins. Blocks take short runs of them in turn, since neighbours are often alike. Scalar.
WARPLOOM_FN u32 unit_in_stint(const piece_launch& job, u32 stint, u32 thread) {
  const u32 own = stint * job.sizes.block_warps * warp_size + thread;
  return (own & (0 - job.run)) * job.table.pieces + block_index() * job.run + (own & (job.run - 1));
}

/// Scalar.
WARPLOOM_FN bool has_more(const piece_launch& job) {
  const block_stints& rest = own_bins().rest;
  return !rest.alone.empty() || unit_in_stint(job, rest.stint, 0) < rest.count;
}

/// Sorts the next stint into the block's entries, and fills in the piece that runs them. Collective, by the block.
template <class Task>
WARPLOOM_FN void bin_stint(const piece_launch& job, const Task& task) {
  using unit = typename Task::unit;
  block_stints& rest = own_bins().rest;
  const u32 count = rest.count;
  const u32 thread = warp_index() * warp_size + lane_index();
  const u32 index = unit_in_stint(job, rest.stint, thread);
  if (thread < warp_size) own_bins().counts[thread].store(0);

  entry_of<unit> entry{};
  need needed{};
  if (index < count && job.is_second) {
    entry = fetch<entry_of<unit>>(job.left_over + std::size_t{index} * sizeof entry);
    needed = {entry.header.bytes(), 0, static_cast<u16>(entry.header.warps())};
  } else if (index < count) {
    const bool staged = job.header.form == unit_form::staged;
    const unit each = staged ? staged_unit<unit>(job.header, index) : raw_unit<unit>(job.header, index);
    needed = staged ? staged_need(job.header, index) : resolve(job.limits, padded<Task>(task.needs(each)), count);
    entry = entry_of<unit>::made_from(index, each, needed);
  }
  const u32 key = index < count ? block_key(job, needed) : block_bins::none;
  if (index < count && key == block_bins::none)
    put<8>(job.left_over + std::size_t{leave_over(job)} * sizeof entry, entry);
  sync_block(job);
  const u32 rank = key != block_bins::none ? own_bins().counts[key].count_up() : 0;
  sync_block(job);

  const u32 end = running_sum(own_bins().counts[lane_index()].load());
  const u32 place = shuffle(start_of_queue(end), key) + rank;
  if (key != block_bins::none) put<8>(block_entries(job) + place * sizeof entry, entry);
  census units{{}, job.table.even_width};
  for (u32 queue = 0; queue < crew_queues; ++queue)
    units.ends[queue] = shuffle(end, (queue + 1) * block_bins::levels - 1);
  const u32 alone_end = shuffle(end, block_bins::alone);
  if (thread != 0) return;
  const piece_table table = lay_out_pieces(units, {1, units.full_round(job.sizes.block_warps)});
  block_piece().begin(job, table, {block_entries(job), job.sequence}, 0, 0);
  rest.alone = {units.ends[crew_queues - 1], alone_end};
  ++rest.stint;
}

/// Fills in the piece that runs the next such entry, or fails the unit if it is beyond the limits. Scalar.
WARPLOOM_FN void begin_lone_unit(const piece_launch& job) {
  const std::byte* entry = block_entries(job) + own_bins().rest.alone.begin++ * job.header.entry_bytes;
  const auto unit = fetch<entry_header>(entry);
  const bool refused = unit.bytes() > job.limits.max_shared_bytes;
  piece& own = block_piece();
  own.begin(job, lay_out_pieces(census::of_even(refused ? 0 : 1, unit.warps()), {1, unit.warps()}),
            {entry, job.sequence}, 0, 0);
  if (!refused) return;
  log_failure(job, job.sequence, unit.index(), demand_too_large_code);
  own.count_unit();
}

}  // namespace warploom::detail
