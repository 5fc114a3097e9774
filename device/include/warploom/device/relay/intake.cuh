// The relay's first job: bringing records, feeds and cancellations from the host into device memory. All collective.
#pragma once

#include <warploom/device/batch/slot.cuh>
#include <warploom/device/relay/state.cuh>

namespace warploom::detail {

struct alignas(16) record_piece {
  u32 words[4];
};

WARPLOOM_FN void mark_waiting(const grid& gpu, u32 sequence, bool ordered) {
  const u32 slot = sequence & gpu.slot_mask;
  relay_memory().waiting[slot / warp_size].set_bits(bit(slot % warp_size));
  if (!ordered) relay_memory().overlapping[slot / warp_size].set_bits(bit(slot % warp_size));
}

/// Takes the next record from the express copy in `bell`, this lane's word of the doorbell, if that copy is whole.
WARPLOOM_FN bool take_express(const grid& gpu, relay_state& state, u64 bell) {
  const u32 lane = lane_index();
  const auto data = static_cast<u32>(bell);
  const auto stamp = static_cast<u32>(bell >> 32);
  const u32 wanted = shuffle(stamp, doorbell::published);
  const bool spoiled = (lane >= doorbell::express_epoch && stamp != wanted) ||
                       (lane == doorbell::express_epoch && data != state.cancel_epoch) ||
                       (lane == doorbell::express_record && precedes(gpu.launch, data));
  if (wanted == 0 || state.retired != state.next || state.published != state.next + 1 || any_lane(spoiled))
    return false;

  batch_slot& slot = gpu.slot(state.next);
  const u32 offset = offsetof(record, header) + (lane - doorbell::express_record) * sizeof(u32);
  if (lane >= doorbell::express_record) put_in_record(slot, offset, data);
  if (lane == doorbell::express_record + offsetof(batch_header, count) / sizeof(u32)) {
    prepare_slot(slot, state.next, data, false);
  }
  converge_warp();
  return true;
}

/// The header of the express copy in `bell`.
WARPLOOM_FN batch_header express_header(u64 bell) {
  u32 words[sizeof(batch_header) / sizeof(u32)];
  for (u32 at = 0; at < sizeof words / sizeof(u32); ++at) {
    words[at] = shuffle(static_cast<u32>(bell), doorbell::express_record + at);
  }
  batch_header header;
  std::memcpy(&header, words, sizeof header);
  return header;
}

/// Copies a run of published records from the ring, with all their loads in flight together. Returns how many it took.
WARPLOOM_FN u32 take_records(const grid& gpu, relay_state& state) {
  constexpr u32 head_pieces = 8;  // the first 128 bytes, which is all of most records
  constexpr u32 rounds = 5;       // as many as the registers hold
  const u32 lane = lane_index();
  const u32 room = gpu.slot_mask + 1 - (state.next - state.retired);
  const u32 count = smaller(smaller(state.published - state.next, room), rounds * warp_size / head_pieces);
  const auto from = [&](u32 index) {
    return reinterpret_cast<const record_piece*>(gpu.host.ring + ((state.next + index) & gpu.slot_mask));
  };
  const auto keep = [&](u32 index, u32 piece, record_piece bytes) {
    put_in_record(gpu.slot(state.next + index), piece * sizeof(record_piece), bytes);
  };

  const u32 sequence = state.next + lane;
  const u32 mark = lane < count ? gpu.host.cancelled[sequence & gpu.slot_mask].load() : 0;
  const outcome result{lane < count ? gpu.outcome_of(sequence).load() : 0};
  record_piece pieces[rounds] = {};
  for (u32 round = 0; round < rounds; ++round) {
    const u32 index = (round * warp_size + lane) / head_pieces;
    if (index < count) pieces[round] = fetch<record_piece>(from(index) + lane % head_pieces);
  }
  for (u32 round = 0; round < rounds; ++round) {
    const u32 index = (round * warp_size + lane) / head_pieces;
    if (index < count) keep(index, lane % head_pieces, pieces[round]);
  }
  converge_warp();

  batch_slot& slot = gpu.slot(sequence);
  const batch_header header = lane < count ? header_of(slot) : batch_header{};
  const bool ended = result.ends(sequence);  // an earlier launch may have run it out of turn
  // Records for a later launch are taken only on the way to one that may run early.
  const bool stops = !ended && precedes(gpu.launch, header.launch) && !is_ahead(relay_memory().early_until, sequence);
  const u32 later = ballot(lane < count && gpu.solo == 0 && stops);
  const u32 taken = later != 0 ? lowest_bit(later) : count;
  state.fenced_off = later != 0;

  const u32 length = divide_up<u32>(offsetof(record, payload) + header.payload_bytes, sizeof(record_piece));
  for (u32 long_ones = ballot(lane < taken && length > head_pieces); long_ones != 0; long_ones &= long_ones - 1) {
    const u32 index = lowest_bit(long_ones);
    if (lane < shuffle(length, index) && lane >= head_pieces)
      keep(index, lane, fetch<record_piece>(from(index) + lane));
  }
  const u32 to_deal = ballot(lane < taken && header.pieces != 0);
  if (to_deal != 0) state.may_deal = 1;
  if (to_deal != 0 && lane == highest_bit(to_deal)) relay_memory().dealer.wanted_until = sequence + 1;
  if (lane < taken && !ended) {
    prepare_slot(slot, sequence, header.count, mark == cancel_mark(sequence));
    mark_waiting(gpu, sequence, header.has(batch_flag::ordered) && mark != cancel_mark(sequence));
  }
  converge_warp();
  if (taken != 0) state.in_order = has_bit(ballot(header.has(batch_flag::ordered)), taken - 1);
  state.next += taken;
  return taken;
}

/// Tells the warps that bin unfinished batches how far the host has come.
WARPLOOM_FN void forward_feeds(const grid& gpu) {
  relay_tables& tables = relay_memory();
  if (has_bit(tables.feeding.load(), lane_index())) {
    const bool ended = forward_feed(gpu.slot(phase_tag{tables.posted[lane_index()]}.batch()));
    if (ended) tables.feeding.keep_bits(~bit(lane_index()));
  }
  converge_warp();
}

/// Marks the batches in flight that the host has cancelled. Those that have not started need no longer wait their turn.
WARPLOOM_FN void take_cancellations(const grid& gpu, const relay_state& state) {
  WARPLOOM_KEEP_ROLLED
  for (u32 sequence = state.retired + lane_index(); precedes(sequence, state.next); sequence += warp_size) {
    const u32 slot = sequence & gpu.slot_mask;
    if (gpu.host.cancelled[slot].load() != cancel_mark(sequence)) continue;
    mark_cancelled(gpu.slots[slot], sequence);
    if (has_bit(relay_memory().waiting[slot / warp_size].load(), slot % warp_size)) mark_waiting(gpu, sequence, false);
  }
  converge_warp();
}

}  // namespace warploom::detail
