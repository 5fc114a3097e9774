// How the pieces of dealt batches reach their blocks, and how those report. Scalar, unless a function says otherwise.
//
// An empty block takes a ticket, and the relay deals pieces to the tickets in order. So a piece is never dealt before
// those of the batches that it waits for, and a block that is stuck in a unit is dealt no other.
#pragma once

#include <warploom/device/batch/completion.cuh>
#include <warploom/device/layout/piece.hpp>

namespace warploom::detail {

/// An ordered batch is dealt while up to this many before it are in flight, so that the relay is never late for it.
inline constexpr u32 deepest_deal = 5;

WARPLOOM_FN device_word<u32>& tickets_taken(const grid& gpu) {
  return gpu.control->signals.polled[grid_signals::tickets];
}
WARPLOOM_FN device_word<u32>& tickets_dealt(const grid& gpu) {
  return gpu.control->signals.polled[grid_signals::dealt];
}

WARPLOOM_FN u32 take_ticket(const grid& gpu) { return tickets_taken(gpu).add(1); }

WARPLOOM_FN device_word<u64>& cell_of(const grid& gpu, u32 ticket) {
  return gpu.piece_cells[ticket % piece_cell::count];
}

/// `first` is the ticket of the batch's first piece. Call it after a release fence.
WARPLOOM_FN void deal_piece(const grid& gpu, u32 first, u32 sequence, u32 index, u32 depth) {
  const piece_cell cell = piece_cell::of(first + index, sequence, index, depth);
  cell_of(gpu, first + index).store(cell.bits);  // publishes [piece]
}

/// Deals the batch of each lane in `lanes`, whose first piece goes to that lane's `ticket`. Collective.
WARPLOOM_FN void deal_pieces(const grid& gpu, u32 lanes, u32 sequence, u32 pieces, u32 depth, u32 ticket) {
  if (has_bit(lanes, lane_index())) gpu.slot(sequence).count.store(pieces);
  converge_warp();
  release_fence<scope::device>();
  // Each lane deals the first few of its batch, and all together the rest.
  constexpr u32 few = 12;
  const u32 own = has_bit(lanes, lane_index()) ? pieces : 0;
  const u32 first_cells = count_bits(lanes) > 2 ? few : 0;
  WARPLOOM_KEEP_ROLLED
  for (u32 index = 0; index < smaller(own, first_cells); ++index) deal_piece(gpu, ticket, sequence, index, depth);
  converge_warp();
  WARPLOOM_KEEP_ROLLED
  for (u32 rest = ballot(own > first_cells); rest != 0; rest &= rest - 1) {
    const u32 lane = lowest_bit(rest);
    const u32 first = shuffle(ticket, lane);
    const u32 count = shuffle(pieces, lane);
    const u32 batch = shuffle(sequence, lane);
    const u32 earlier = shuffle(depth, lane);
    WARPLOOM_KEEP_ROLLED
    for (u32 index = first_cells + lane_index(); index < count; index += warp_size) {
      deal_piece(gpu, first, batch, index, earlier);
    }
  }
  if (lane_index() == highest_bit(lanes)) tickets_dealt(gpu).store(ticket + pieces);
}

/// Whether all units of a dealt batch have ended. Its counter tells a trip to memory before its outcome does, but may
/// already be another batch's.
WARPLOOM_FN bool units_have_ended(const grid& gpu, u32 sequence) {
  const batch_counter count{gpu.slot(sequence).count.load()};  // reads [earlier batch]
  const outcome result{gpu.outcome_of(sequence).load()};       // reads [earlier batch]
  return count.ended() | result.ends(sequence);
}

/// What a piece must report.
struct piece_report {
  u32 sequence;
  u32 finished;
  u32 depth;  ///< the batches before it whose units it has waited for
};

/// Ends the batch if this was its last piece, but not before the host can see that those before it have ended.
WARPLOOM_FN void report_piece(const grid& gpu, piece_report done) {
  const batch_counter total = count_off(gpu.slot(done.sequence), 1, done.finished);
  if (!total.ended()) return;
  for (bool waits = done.depth != 0; waits; keep_spinning()) {
    waits = false;
    for (u32 back = 1; back <= deepest_deal; ++back) {
      const u32 earlier = done.sequence - back;
      waits |= (back <= done.depth) & !outcome{gpu.outcome_of(earlier).load()}.ends(earlier);
    }
  }
  end_batch(gpu, done.sequence, total);
}

}  // namespace warploom::detail
