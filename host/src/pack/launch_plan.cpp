#include "pack/launch_plan.hpp"

#include <algorithm>

namespace warploom::detail {

launch_plan::launch_plan(packed_batch& packed, const task_bytes& task, const grid& like, const shape_policy& shapes,
                         const device_facts& facts, memory_cache& cache, bool deals)
    : packed_{packed}, limits_{like.limits}, shapes_{shapes} {
  batch_header& header = packed.batch.header;
  // The bound of units in device memory may be wrong, and only the worker can spill.
  const bool is_guess = header.form == unit_form::raw;
  if (!deals || !packed.suits_pieces(like) || (is_guess && task.spills)) {
    reserve_scratch(packed, cache);
    return;
  }
  const u32 pages = packed.work.arena_pages;
  const bool may_be_dense = facts.light[header.type] && shapes.may_be_dense(pages);
  if (!binned_on_device(header.form)) {
    kernels_[0] = shape_for_entries(may_be_dense);
    return;
  }

  // A few units an SM gain less from the cache than a second kernel would cost.
  const u32 first_pages = is_guess && header.count <= 8 * limits_.blocks ? limits_.arena_pages : pages;
  const bool dense = may_be_dense && first_pages == pages && 2 * header.count > limits_.resident_warps();
  kernels_[0] = shape_for_binning(first_pages, dense);
  if (is_guess && first_pages != limits_.arena_pages) kernels_[1] = shape_for_binning(limits_.arena_pages, false);
  const std::size_t left_over_bytes = kernels() == 2 ? std::size_t{header.count} * header.entry_bytes : 0;
  packed.scratch = cache.take(memory_kind::device, block_scratch_bytes() + left_over_bytes);
  header.scratch = packed.scratch.data();
}

/// One more block is the lookout's.
u32 launch_plan::blocks_for_pieces(bool dense) const {
  return std::clamp((dense ? 2 : 1) * limits_.blocks - 1, 1U, most_pieces);
}

/// A batch of one turn takes blocks no larger than it fills, and no more than one an SM.
launch_plan::piece_shape launch_plan::shape_for_entries(bool may_be_dense) const {
  constexpr u32 most_turns = 8;
  const census units = packed_.units_by_width();
  piece_shape shape{.cut = choose_deal(units, {blocks_for_pieces(false), limits_.block_warps, 1})};
  shape.block_warps = larger(shape.cut.round, units.widest());
  if (shape.cut.pieces == 0) {
    shape = {.cut = choose_deal(units, {blocks_for_pieces(may_be_dense), limits_.block_warps, most_turns}),
             .block_warps = limits_.block_warps,
             .dense = may_be_dense};
  }
  shape.arena_pages = packed_.work.arena_pages / limits_.block_warps * shape.block_warps;
  return shape;
}

/// Staged units cross the bus a sector at a time.
u32 launch_plan::binning_run() const { return packed_.batch.header.form == unit_form::staged ? 4 : 1; }

launch_plan::piece_shape launch_plan::shape_for_binning(u32 arena_pages, bool dense) const {
  const u32 runs = larger(divide_up(packed_.batch.header.count, binning_run()), 1U);
  const u32 pieces = smaller(runs, blocks_for_pieces(dense));
  return {.cut = {.pieces = pieces},
          .block_warps = limits_.block_warps,
          .arena_pages = arena_pages,
          .dense = dense,
          .block_room = smaller(divide_up(runs, pieces) * binning_run(), limits_.block_warps * warp_size)};
}

std::size_t launch_plan::block_scratch_bytes() const {
  const auto entries = [](const piece_shape& each) { return std::size_t{each.cut.pieces} * each.block_room; };
  return larger(entries(kernels_[0]), entries(kernels_[1])) * packed_.batch.header.entry_bytes;
}

stream_kernel launch_plan::kernel(u32 index, const grid& home, u32 sequence) const {
  const batch_header& header = packed_.batch.header;
  stream_kernel made{{home}};
  made.launch = header.launch;
  if (!by_pieces()) {
    // No later launch could take over units that are beyond their bound.
    shapes_.apply(header.form == unit_form::raw ? shapes_.full() : shapes_.best_for(packed_.work), made);
    return made;
  }

  const piece_shape& shape = kernels_[index];
  made.by_pieces = true;
  std::memcpy(made.task, packed_.batch.payload, header.task_bytes());
  made.sizes.blocks = shape.cut.pieces + 1;
  made.sizes.block_warps = shape.block_warps;
  made.sizes.arena_pages = shape.arena_pages;
  made.part_bytes = made.sizes.part_pages() * page_bytes;
  made.dense = shape.dense ? 1 : 0;
  made.header = header;
  made.counter = packed_.counter;
  made.sequence = sequence;
  made.is_second = index == 1;
  made.is_last = index + 1 == kernels();
  made.reports = shape.cut.pieces + (made.is_second ? kernels_[0].cut.pieces : 0);
  if (!binned_on_device(header.form)) {
    made.header.units = header.entries(home.host.ring[sequence & home.slot_mask].payload);
    made.table = lay_out_pieces(packed_.units_by_width(), shape.cut);
    return made;
  }
  const bool is_even = header.form == unit_form::staged && !header.has(batch_flag::widths_differ);
  made.table = {.pieces = shape.cut.pieces, .even_width = is_even ? header.most.warps : 0U};
  made.run = binning_run();
  made.block_room = shape.block_room;
  made.left_over = header.scratch + block_scratch_bytes();
  return made;
}

}  // namespace warploom::detail
