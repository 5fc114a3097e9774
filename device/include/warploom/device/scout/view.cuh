// Which batch a block takes its work from, and what that has to offer. All collective.
#pragma once

#include <warploom/device/batch/queue_counter.cuh>
#include <warploom/device/batch/signals.cuh>
#include <warploom/device/block/prefetch.cuh>
#include <warploom/device/scout/offer.cuh>
#include <warploom/device/scout/pieces.cuh>

namespace warploom::detail {

/// The board entry to work on: high priority first, then the oldest. Zero if there is none.
WARPLOOM_FN phase_tag choose_batch(phase_tag posted) {
  u32& spent = scout_memory().spent[lane_index()];
  if (spent != posted.bits) spent = 0;
  const bool open = posted.bits != spent;
  const u32 candidates = ballot(open);
  if (candidates == 0) return {};
  if (count_bits(candidates) == 1) return shuffle(posted, lowest_bit(candidates));
  const u32 age = (posted.batch() - shuffle(posted, lowest_bit(candidates)).batch() + most_ring_slots) & 0xffff;
  const u32 best = warp_min(open ? ((posted.high_priority() ? 0 : 1U << 16) | age) * warp_size + lane_index() : ~0U);
  return shuffle(posted, best % warp_size);
}

/// The latest phase of `tag`'s batch that this lane's queues show. Once a batch is binned, it may go either way.
WARPLOOM_FN phase_tag newest_phase(const grid& gpu, phase_tag tag) {
  batch_slot& slot = gpu.slot(tag.batch());
  const phase_tag placed = queue_counter{slot, lane_index()}.look().tag;
  const phase_tag direct = queue_counter::of_crews(slot, lane_index()).look().tag;
  const auto of_this_batch = [&](phase_tag seen) { return seen.batch() == tag.batch() ? seen.bits : 0; };
  return {larger(of_this_batch(placed), of_this_batch(direct))};
}

/// One look at the queues of a phase. Lane i holds queue i.
struct sighting {
  offer found;
  phase_tag newest;  ///< the latest phase of that batch which this lane has seen
  bool opened;       ///< this lane's queue has been opened for that phase
};

WARPLOOM_FN sighting read_queues(const grid& gpu, phase_tag tag) {
  if (tag.bits == 0) return {};
  const queue_counter queue = queue_counter::of(gpu, tag, lane_index());
  const queue_reading counter = queue.look();
  // Should these belong to a later phase, every claim's tag will say so. An empty queue has no cost.
  const queue_bounds bounds = queue.bounds();
  const phase_tag newest = tag.runs_units() ? tag : newest_phase(gpu, tag);

  const u32 units = units_of_queue(tag, bounds.end);
  const bool opened = counter.tag.bits == tag.bits;
  const u32 left = opened && units != 0 && bounds.traits.mean_cost() != 0 ? counter.left : 0;
  return {
      .found = {.tag = tag, .units = units, .left = left, .bounds = bounds, .untouched = left == units && left != 0},
      .newest = newest,
      .opened = opened};
}

WARPLOOM_FN void turn_to(phase_tag posted, phase_tag view) {
  if (lane_index() != 0) return;
  scout_memory().view_posted = posted;
  scout_memory().view = view;
  scout_memory().patient_since = 0;
}

/// Waits for news, in a block that has nothing to do, with as little as can be between two polls. If the news is one
/// new phase, turns to that and returns it. With `Pieces`, it may be a piece, which is left in `dealt`. Anything else
/// is for a full look.
template <bool Pieces, bool Graphs>
WARPLOOM_FN phase_tag await_phase(const grid& gpu, piece_cell& dealt) {
  const u32 lane = lane_index();
  const phase_tag view = scout_memory().view;
  const phase_tag view_posted = scout_memory().view_posted;
  const bool binning = view.bits != 0 && !view.runs_units();
  const u32 spent = scout_memory().spent[lane];
  const bool has_ticket = Pieces && scout_memory().has_ticket;
  const u32 ticket = scout_memory().ticket;
  converge_warp();
  for (;; keep_spinning()) {
    const phase_tag posted{gpu.control->relay.board[lane].load()};  // reads [new phase]
    const bool calls = signal_calls(gpu);
    const piece_cell cell{has_ticket ? cell_of(gpu, ticket).load() : 0};  // reads [piece]
    phase_tag next = binning ? newest_phase(gpu, view) : phase_tag{};     // reads [new phase]
    const bool watched = binning && posted.bits == view_posted.bits;
    const u32 fresh = ballot(posted.bits != 0 && posted.bits != spent && !watched);
    if (Pieces && any_lane(lane == 0 && cell.is_for(ticket)) && !any_lane(is_urgent(posted))) {
      dealt = shuffle(cell, 0);
      return {};
    }
    if (any_lane(calls || (Graphs && posted.is_graph()))) return {};
    if (binning) {
      if (fresh != 0 || !any_lane(watched)) return {};
      next = {warp_max(next.bits)};
      if (next.bits <= view.bits) continue;
    } else {
      if (fresh == 0) continue;
      next = shuffle(posted, lowest_bit(fresh));
    }
    if (!is_power_of_two(fresh)) return {};
    acquire_fence<scope::device>();  // acquires [new phase]
    turn_to(binning ? view_posted : next, next);
    if (lane == 0 && !next.goes_by_parts()) prefetch_record(gpu.slot(next.batch()));
    converge_warp();
    return next;
  }
}

/// Turns the block's view to the best batch on the board, at the phase that it has reached. `seen` is of the last view.
WARPLOOM_FN offer follow_board(const grid& gpu, phase_tag posted, sighting seen) {
  const phase_tag best = choose_batch(posted);
  phase_tag view = best;
  if (best.bits != 0 && best.bits == scout_memory().view_posted.bits) {
    view = {larger(seen.found.tag.bits, warp_max(seen.newest.bits))};
  }
  if (view.bits != seen.found.tag.bits) {
    // This covers every unit that this block runs from the phase.
    if (view.bits != 0) acquire_fence<scope::device>();  // acquires [phase]
    if (view.bits != 0 && lane_index() == 0) prefetch_record(gpu.slot(view.batch()));
    seen = read_queues(gpu, view);
    converge_warp();
    turn_to(best, view);
    converge_warp();
  }
  if (view.bits != 0 && view.runs_units()) {
    const bool exhausted = !any_lane(seen.found.units != 0 && (!seen.opened || seen.found.left != 0));
    if (exhausted && posted.bits == best.bits) scout_memory().spent[lane_index()] = posted.bits;
  }
  return seen.found;
}

}  // namespace warploom::detail
