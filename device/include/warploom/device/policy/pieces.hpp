// How a short batch is dealt: cut into rounds of about equal work, which go to the pieces in turn.
//
// Each warp then knows its units from its piece's number alone. That spares a batch the claims of a crew, but only
// units of one warp even out costs that no hint told of. So only a batch of few turns is dealt.
#pragma once

#include <warploom/device/layout/piece.hpp>
#include <warploom/device/policy/widths.hpp>

namespace warploom::detail {

/// How many of a direct batch's units have each width.
struct census {
  u32 ends[crew_queues];  ///< as `width_ends`
  u32 even_width;         ///< of all units, or zero if they differ

  WARPLOOM_FN static census of_even(u32 count, u32 width) {
    census made{{}, width};
    for (u32 queue = 0; queue < crew_queues; ++queue) made.ends[queue] = queue >= crew_queue_of(width) ? count : 0;
    return made;
  }
  WARPLOOM_FN static census of(const width_ends& listed) {
    census made{};
    for (u32 queue = 0; queue < crew_queues; ++queue) made.ends[queue] = listed.ends[queue];
    return made;
  }

  WARPLOOM_FN u32 units(u32 queue) const { return ends[queue] - (queue != 0 ? ends[queue - 1] : 0); }
  WARPLOOM_FN u32 width(u32 queue) const { return even_width != 0 ? even_width : most_warps >> queue; }

  WARPLOOM_FN u32 widest() const {
    u32 queue = 0;
    while (queue + 1 < crew_queues && ends[queue] == 0) ++queue;
    return width(queue);
  }

  WARPLOOM_FN u32 rounds(u32 round) const {
    u32 positions = 0;
    for (u32 queue = 0; queue < crew_queues; ++queue) positions += units(queue) * smaller(width(queue), round);
    return divide_up(positions, round);
  }

  /// The largest round. Units of several widths stay aligned only in a power of two.
  WARPLOOM_FN u32 full_round(u32 block_warps) const {
    return even_width != 0 ? block_warps / even_width * even_width : bit(highest_bit(block_warps));
  }
};

/// What a batch may be dealt to.
struct dealing_room {
  u32 blocks;
  u32 block_warps;
  u32 most_turns;
  u32 crowd = 0;  ///< the batches that it will run beside
};

/// A batch that is alone spreads over the blocks, down to a warp for each of an SM's four schedulers. One in a crowd
/// takes its part of them. In a large crowd it also takes several turns in each, since a piece costs about two.
WARPLOOM_FN deal choose_deal(const census& units, dealing_room room) {
  constexpr u32 least_round = 4;
  constexpr u32 most_crowded_turns = 12;
  const u32 count = units.ends[crew_queues - 1];
  if (count == 0 || count > most_dealt_units || room.blocks == 0) return {};
  const u32 full = units.full_round(room.block_warps);
  const u32 full_rounds = units.rounds(full);
  if (full_rounds > room.blocks * room.most_turns) return {};

  const u32 crowded_turns = smaller(full_rounds * room.crowd / room.blocks, most_crowded_turns);
  if (crowded_turns > 1) return {smaller(divide_up(full_rounds, crowded_turns), room.blocks), full};

  const u32 share = smaller(larger(room.blocks / (room.crowd + 1), full_rounds), room.blocks);
  u32 round = smaller(least_round, full);
  if (const u32 width = units.even_width; width == 0) {
    while (round < full && units.rounds(round) > share) round *= 2;
  } else {
    const u32 turns = width == 1 ? 1 : divide_up(full_rounds, share);
    round = smaller(larger(divide_up(count, turns * share), divide_up(round, width)) * width, full);
  }
  return {smaller(units.rounds(round), share), round};
}

WARPLOOM_FN piece_table lay_out_pieces(const census& units, deal cut) {
  piece_table table{.pieces = cut.pieces, .round = cut.round, .even_width = units.even_width};
  u32 position = 0;
  for (u32 queue = 0; queue < crew_queues; ++queue) {
    const u32 span = smaller(units.width(queue), cut.round);
    table.offsets[queue] = units.ends[queue] - units.units(queue) - (position >> highest_bit(span));
    table.ends[queue] = position += units.units(queue) * span;
  }
  const u32 wide = table.ends[crew_queues - 2];
  const u32 turn = cut.pieces * cut.round;
  table.free_turn = wide <= turn ? 1 : divide_up(wide, turn);
  return table;
}

/// A unit of a piece.
struct dealt_unit {
  u32 entry;
  u32 width;  ///< zero if there is none
};

/// A warp's unit in a turn before `free_turn`. Every other turn goes backwards, since the costliest come first.
WARPLOOM_FN dealt_unit unit_in_turn(const piece_table& table, u32 piece, u32 turn, u32 warp) {
  const u32 round = turn * table.pieces + (turn % 2 == 0 ? piece : table.pieces - 1 - piece);
  const u32 position = round * table.round + (warp < table.round ? warp : 0);
  u32 queue = 0;
  for (u32 earlier = 0; earlier + 1 < crew_queues; ++earlier) queue += position >= table.ends[earlier] ? 1 : 0;
  const u32 width = table.even_width != 0 ? table.even_width : most_warps >> queue;
  if (position >= table.ends[crew_queues - 1] || warp >= larger(table.round, width)) return {};
  const u32 span = smaller(width, table.round);
  return {table.offsets[queue] + (is_power_of_two(span) ? position >> highest_bit(span) : position / span), width};
}

/// The unit that a piece's claim of this number wins, among those from `free_turn` on.
WARPLOOM_FN dealt_unit unit_of_claim(const piece_table& table, u32 piece, u32 claim) {
  const u32 position = (table.free_turn * table.round + claim) * table.pieces + piece;
  return {table.offsets[crew_queues - 1] + position, position < table.ends[crew_queues - 1] ? 1U : 0U};
}

}  // namespace warploom::detail
