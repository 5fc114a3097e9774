// The relay's second job: starting each batch once those it waits for have ended, and retiring it. All collective.
//
// A batch is posted on the board, where every block's scout finds it, unless it is dealt or takes a short cut.
#pragma once

#include <warploom/device/batch/gate.cuh>
#include <warploom/device/batch/phases.cuh>
#include <warploom/device/relay/short_cuts.cuh>
#include <warploom/device/relay/state.cuh>

namespace warploom::detail {

/// Board entries that only high-priority batches may use.
inline constexpr u32 high_priority_entries = 0xf;

/// Opens a batch and posts it, unless the board has no room for it yet.
template <bool Graphs>
WARPLOOM_FN bool post_batch(const grid& gpu, u32 sequence, const batch_header& header) {
  const u32 allowed = header.has(batch_flag::high_priority) ? all_lanes : ~high_priority_entries;
  const u32 vacant = ballot(relay_memory().posted[lane_index()] == 0) & allowed;
  if (vacant == 0) return false;
  const bool is_graph = Graphs && header.form == unit_form::graph;
  const phase_tag tag = is_graph ? open_graph(gpu, sequence, header) : open_batch(gpu, sequence, header);
  if (lane_index() == lowest_bit(vacant)) {
    gpu.control->relay.board[lane_index()].store(tag.bits);
    relay_memory().posted[lane_index()] = tag.bits;
    if (header.has(batch_flag::unfinished)) relay_memory().feeding.set_bits(bit(lane_index()));
  }
  return true;
}

/// Starts the batch of each lane in `lanes`, unless the board has no room for it yet. `followers` are one-unit batches
/// that wait only for the lane before them to end. Returns the lanes that are taken care of.
template <bool Places, bool Graphs>
WARPLOOM_FN u32 start_batches(const grid& gpu, u32 lanes, u32 followers, u32 sequence, const batch_header& header) {
  const u32 singles = Places ? ballot(has_bit(lanes, lane_index()) && is_single(header)) : 0;
  u32 started = Places && singles != 0 ? start_singles(gpu, singles, followers, sequence, header) : 0;
  for (u32 rest = lanes & ~singles; rest != 0; rest &= rest - 1) {
    const u32 lane = lowest_bit(rest);
    const u32 each = shuffle(sequence, lane);
    if (post_batch<Graphs>(gpu, each, header_of(gpu.slot(each)))) started |= bit(lane);
  }
  return started;
}

/// Whether a batch is for a later launch. The host may let one of high priority run in an earlier one. Scalar.
WARPLOOM_FN bool is_for_later(const grid& gpu, u32 sequence, const batch_header& header) {
  if (gpu.solo != 0 || !precedes(gpu.launch, header.launch)) return false;
  if (!header.has(batch_flag::high_priority)) return true;
  const u32 stamp = gpu.host.early_stamps[sequence & gpu.slot_mask].load();  // reads [early stamp]
  acquire_fence<scope::system>();                                            // acquires [early stamp]
  return precedes(gpu.launch, stamp);
}

/// Starts or skips whichever waiting batches are ready among 32 slots.
template <bool Places, bool Graphs>
WARPLOOM_FN void start_ready(const grid& gpu, relay_state& state, u32 slots) {
  const u32 waiting = shuffle(relay_memory().waiting[slots].load(), 0);
  if (waiting == 0) return;
  batch_header header{};
  u32 sequence = 0;
  bool ready = has_bit(waiting, lane_index());
  bool doomed = false;
  bool later = false;
  if (ready) {
    const batch_slot& slot = gpu.slots[slots * warp_size + lane_index()];
    doomed = slot.cancelled.load() != 0;
    header = header_of(slot);
    sequence = fetch<u32>(&slot.sequence);
    later = is_for_later(gpu, sequence, header);
    ready = !header.has(batch_flag::ordered) || sequence == state.retired;
    ready = ready && !later && state.at_fence == 0 && !(Places && state.holds != 0 && header.pieces != 0);
    WARPLOOM_KEEP_ROLLED
    for (u32 at = 0; at < header.after_count; ++at) {
      const u32 earlier = fetch<u32>(slot.batch.after + at);
      const outcome result{gpu.outcome_of(earlier).load()};  // reads [named outcome]
      ready = ready && result.ends(earlier);
      doomed = doomed || (result.ends(earlier) && result.troubled());
    }
    if (header.after_count != 0 && (ready || doomed)) acquire_fence<scope::device>();  // acquires [named outcome]
  }
  if (any_lane(later && !doomed && sequence == state.retired)) state.at_fence = 1;
  const bool refused = ready && !doomed && header.counts_on_device() && !take_count(gpu, sequence, header);
  const bool skip = doomed || refused || (ready && header.count == 0);
  const u32 skipped = ballot(skip);
  if (skip) {
    if (doomed) mark_dropped(gpu.slot(sequence));
    end_batch(gpu, sequence, {doomed || refused ? batch_counter::trouble : 0});
  }
  const u32 starting = ballot(ready && !skip);
  const bool follows = !doomed && !later && can_chain(header);
  // Slots that lie before the oldest batch are a lap ahead of it.
  const u32 followers =
      ballot(follows && sequence - state.retired == lane_index() - (state.retired & gpu.slot_mask) % warp_size);
  const u32 started = starting != 0 ? start_batches<Places, Graphs>(gpu, starting, followers, sequence, header) : 0;
  const u32 reach = Places ? warp_max(has_bit(started, lane_index()) ? sequence - state.retired + 1 : 0) : 0;
  on_first_lane([&] {
    mark_started(slots, skipped | started);
    if (reach != 0) bar_dealing(state, state.retired + reach);
  });
}

/// Notes the batches that have ended. Returns whether that may let another start.
WARPLOOM_FN bool retire(const grid& gpu, relay_state& state) {
  const u32 sequence = state.retired + lane_index();
  const bool posted = relay_memory().posted[lane_index()] != 0;
  const u32 on_board = posted_sequence(state);
  const outcome in_turn{precedes(sequence, state.next) ? gpu.outcome_of(sequence).load() : 0};  // reads [outcome]
  const outcome out_of_turn{posted ? gpu.outcome_of(on_board).load() : 0};

  const u32 running = ballot(!in_turn.ends(sequence));
  const u32 count = running != 0 ? lowest_bit(running) : warp_size;
  if (count != 0) acquire_fence<scope::device>();  // acquires [outcome]
  state.retired += count;
  const bool ended = posted && (out_of_turn.ends(on_board) || precedes(on_board, state.retired));
  if (ended) {
    relay_memory().posted[lane_index()] = 0;
    gpu.control->relay.board[lane_index()].store(0);
  }
  const u32 cleared = ballot(ended);
  state.cancelling &= ~cleared;
  return (cleared | count) != 0;
}

/// Claims and drops all that is left in the queues of cancelled batches.
WARPLOOM_FN void empty_cancelled_queues(const grid& gpu, const relay_state& state) {
  for (u32 entries = state.cancelling; entries != 0; entries &= entries - 1) {
    drop_unclaimed(gpu, shuffle(posted_sequence(state), lowest_bit(entries)));
  }
}

}  // namespace warploom::detail
