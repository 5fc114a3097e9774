// Starting a piece of a dealt batch. Collective, unless a function says otherwise.
//
// The block's warps are woken before the batches ahead have ended, and wait at a barrier while the scout watches those.
// So the block that ends one batch lets the next start, without a turn through the relay.
#pragma once

#include <warploom/device/batch/slot.cuh>
#include <warploom/device/batch/tickets.cuh>
#include <warploom/device/block/mailboxes.cuh>
#include <warploom/device/block/piece.cuh>
#include <warploom/device/block/prefetch.cuh>
#include <warploom/device/policy/pacing.hpp>
#include <warploom/device/scout/state.cuh>

namespace warploom::detail {

/// The relay's block stays free for whatever must pass them. Scalar.
WARPLOOM_FN bool takes_pieces(const grid& gpu) { return gpu.solo == 0 && scout_memory().arrival != 0; }

/// Whether a piece waits for this block, or for any that is empty. `taken` and `dealt` are the signals. Scalar.
WARPLOOM_FN bool piece_waits(u32 taken, u32 dealt) {
  return precedes(scout_memory().has_ticket ? scout_memory().ticket : taken, dealt);
}

/// The same for a block that has been told to stop. No more are dealt then.
WARPLOOM_FN bool last_piece_waits(const grid& gpu) {
  acquire_fence<scope::device>();  // acquires [stop]
  return any_lane(piece_waits(tickets_taken(gpu).load(), tickets_dealt(gpu).load()));
}

/// Whether this lane's board entry is of high priority, and may have work for the block. Scalar.
WARPLOOM_FN bool is_urgent(phase_tag posted) {
  return posted.high_priority() && posted.bits != scout_memory().spent[lane_index()];
}

/// Most pieces end within a slice, and the block is quickest to the next if its scout does nothing else until then.
WARPLOOM_FN void outlast_short_piece(const grid& gpu) {
  on_first_lane([&] {
    const piece& own = block_piece();
    while (own.is_held() && static_cast<u32>(nanoseconds()) - own.started_at() < gpu.slice_ns) nap(40);
  });
}

/// For an empty block: takes a ticket if it has none, and returns the piece that has been dealt to that, or zero.
WARPLOOM_FN piece_cell find_piece(const grid& gpu) {
  const u32 ticket = on_first_lane([&] {
    scout_state& state = scout_memory();
    if (!state.has_ticket) state.ticket = take_ticket(gpu);
    state.has_ticket = true;
    return state.ticket;
  });
  const piece_cell cell{shuffle(cell_of(gpu, ticket).load(), 0)};  // reads [piece]
  return cell.is_for(ticket) ? cell : piece_cell{};
}

/// Looks once at what a piece waits for. Returns whether there is a verdict.
WARPLOOM_FN bool try_verdict(const grid& gpu, piece_cell cell, piece_verdict& verdict) {
  const u32 lane = lane_index();
  const bool cancelled = gpu.slot(cell.sequence()).cancelled.load() != 0;
  const phase_tag posted{gpu.control->relay.board[lane].load()};
  const bool waits = lane < cell.depth() && !units_have_ended(gpu, cell.sequence() - 1 - lane);
  const u32 found = warp_or(u32{cancelled} | u32{is_urgent(posted)} << 1 | u32{waits} << 2);
  verdict = has_bit(found, 0) ? piece_verdict::drop : has_bit(found, 1) ? piece_verdict::defer : piece_verdict::run;
  if (found == 0 && cell.depth() != 0) acquire_fence<scope::device>();  // acquires [earlier batch]
  return found != 4;
}

/// Gives every warp of an empty block its part of the arena, and wakes the others.
WARPLOOM_FN void call_whole_block(const grid& gpu) {
  const u32 warp = lane_index();
  const u32 pages = gpu.part_bytes / page_bytes;
  if (warp < gpu.sizes.block_warps) {
    block_arena().give(warp, bit(warp), slab::of(warp * pages, pages), {}, no_queue, warp / 2);
    if (warp != warp_index()) block_mail().send(warp, {mail::piece});
  }
  on_first_lane([] { block_chime().ring(); });
}

/// Afterwards the scout has a grant too, and must go to the piece's barrier.
WARPLOOM_FN void open_piece(const grid& gpu, piece_cell cell) {
  acquire_fence<scope::device>();  // acquires [piece]
  batch_slot& slot = gpu.slot(cell.sequence());
  if (lane_index() < 4) prefetch(reinterpret_cast<const std::byte*>(&slot.batch) + 32 * lane_index());
  const batch_header header = header_of(slot);
  call_whole_block(gpu);
  piece_verdict verdict{};
  bool decided = try_verdict(gpu, cell, verdict);

  piece& own = block_piece();
  on_first_lane([&] {
    const census units = header.has(batch_flag::widths_differ)
                             ? census::of(fetch<width_ends>(slot.batch.payload + header.task_bytes()))
                             : census::of_even(header.count, header.most.warps);
    const work_kind kind = header.form == unit_form::indices ? work_kind::indices : work_kind::entries;
    own.begin(gpu, lay_out_pieces(units, {header.pieces, header.round}),
              {header.entries(slot.batch.payload), cell.sequence(), header.type, kind}, cell.index(),
              header.most.bytes);
  });
  for (; !decided; keep_spinning()) decided = try_verdict(gpu, cell, verdict);
  if (lane_index() != 0) return;
  if (verdict == piece_verdict::drop) mark_dropped(slot);
  own.start(verdict, verdict == piece_verdict::run ? cell.depth() : 0);
  scout_memory().has_ticket = verdict == piece_verdict::defer;
}

/// A piece reports only when it ends, so the scout counts its progress now and then. Scalar.
WARPLOOM_FN void count_progress_of_piece(const grid& gpu) {
  piece& own = block_piece();
  if (own.verdict() != piece_verdict::run || !own.try_to_hold()) return;
  count_progress(gpu.slot(own.job().sequence), own.take_finished());
  if (own.let_go()) report_piece(gpu, {own.job().sequence, own.take_finished(), own.depth()});
}

}  // namespace warploom::detail
