// Dealing short batches to the blocks that have tickets, 32 batches at a time. All collective.
//
// Batches are dealt in order, and only while all in flight were. Any other starts as a longer one would.
#pragma once

#include <warploom/device/batch/slot.cuh>
#include <warploom/device/batch/tickets.cuh>
#include <warploom/device/relay/state.cuh>

namespace warploom::detail {

/// Whether a batch that found too few blocks should go on waiting for them. If they are stuck in long units, a crew can
/// use the warps that those leave idle.
WARPLOOM_FN bool keeps_holding(const grid& gpu, u32 sequence, u32 now) {
  return on_first_lane([&] {
    dealer_state& dealer = relay_memory().dealer;
    if (dealer.held != sequence) dealer.held_since = now;
    dealer.held = sequence;
    return now - dealer.held_since < 12 * gpu.slice_ns;
  });
}

/// Deals what it can. Returns whether the batches that can be dealt are to be kept for that.
WARPLOOM_FN bool deal_batches(const grid& gpu, relay_state& state, u32 now) {
  constexpr u32 crowd = 8;
  const dealer_state dealer = relay_memory().dealer;
  const u32 first = is_ahead(dealer.next, state.retired) ? dealer.next : state.retired;
  state.may_deal = any_lane(is_ahead(dealer.wanted_until, first));
  if (!state.may_deal || any_lane(is_ahead(dealer.barred_until, state.retired))) return false;

  const u32 sequence = first + lane_index();
  const u32 place = sequence & gpu.slot_mask;
  const bool waiting =
      precedes(sequence, state.next) && has_bit(relay_memory().waiting[place / warp_size].load(), place % warp_size);
  const batch_header header = waiting ? header_of(gpu.slots[place]) : batch_header{};
  const bool cancelled = waiting && gpu.slots[place].cancelled.load() != 0;
  const u32 taken = tickets_taken(gpu).load();
  const u32 dealt = tickets_dealt(gpu).load();
  const bool can = header.pieces != 0 && !cancelled && !precedes(gpu.launch, header.launch);

  // One that must wait for others has their blocks to look forward to. So has one in a crowd, and they should not idle.
  const u32 ahead = sequence - state.retired;
  const u32 depth = header.has(batch_flag::ordered) ? ahead : 0;
  const u32 ticket = dealt + running_sum(header.pieces) - header.pieces;
  const auto free_blocks = static_cast<i32>(taken - ticket);
  const auto wanted = static_cast<i32>(ahead < crowd ? divide_up<u32>(header.pieces, 2) : 1 - gpu.sizes.blocks / 2);
  const bool has_blocks = depth != 0 || free_blocks >= wanted;
  const u32 stuck = ballot(!can || !has_blocks || depth > deepest_deal || ahead >= piece_cell::most_batches);
  const u32 count = stuck != 0 ? lowest_bit(stuck) : warp_size;
  if (count != 0) {
    deal_pieces(gpu, low_bits(count), sequence, header.pieces, depth, ticket);
    if (lane_index() < count) mark_started(place / warp_size, bit(place % warp_size));
    on_first_lane([&] { relay_memory().dealer.next = first + count; });
  }
  return count == warp_size || (has_bit(ballot(can), count) && keeps_holding(gpu, first + count, now));
}

}  // namespace warploom::detail
