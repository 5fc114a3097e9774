// A short batch that is dealt: how it is cut into pieces, each for one block, and how they reach their blocks.
#pragma once

#include <warploom/device/layout/grid.hpp>

namespace warploom::detail {

/// Where the entries of each width end, from 32 warps down. It follows the task of a dealt batch whose widths differ.
struct alignas(16) width_ends {
  u16 ends[crew_queues];
};

inline constexpr u32 most_dealt_units = 0xffff;
inline constexpr u32 most_pieces = 511;

struct deal {
  u32 pieces;  ///< zero for a batch that is not dealt
  u32 round;   ///< in warps
};

/// A batch's units laid end to end, from the widest down. A unit takes a position for each of its warps, but at most a
/// round. The rounds go to the pieces in turn.
struct alignas(16) piece_table {
  u32 ends[crew_queues];  ///< of each width's positions
  u32 pieces;
  u32 round;
  u32 offsets[crew_queues];  ///< from a position, divided by those of a unit, to the entry
  u32 even_width;            ///< of all units, or zero if they differ
  u32 free_turn;             ///< from this turn on all units have one warp, and any warp may claim them
};

/// What the relay has dealt to a ticket.
struct piece_cell {
  /// The relay deals no further ahead of the oldest batch, and no more pieces a batch. So no cell is overwritten before
  /// its block has read it.
  static constexpr u32 most_batches = 64;
  static constexpr u32 most_pieces = 256;
  static constexpr u32 count = most_batches * most_pieces;
  u64 bits;

  /// The batch starts when the `depth` batches before it have ended.
  WARPLOOM_FN static piece_cell of(u32 ticket, u32 sequence, u32 index, u32 depth) {
    return {u64{lap_of(ticket) | depth << 8 | index} << 32 | sequence};
  }
  WARPLOOM_FN bool is_for(u32 ticket) const { return (bits >> 32 & ~low_bits(13)) == lap_of(ticket); }
  WARPLOOM_FN u32 sequence() const { return static_cast<u32>(bits); }
  WARPLOOM_FN u32 index() const { return static_cast<u8>(bits >> 32); }
  WARPLOOM_FN u32 depth() const { return static_cast<u32>(bits >> 40) & low_bits(5); }

  WARPLOOM_FN static u32 lap_of(u32 ticket) { return (ticket & ~(count - 1)) | count / 2; }
};

/// The argument of a kernel that runs one batch with a block for each piece, and one more that ends it.
///
/// Units that the host has not binned are binned by the block that runs them. If their bound was wrong, those that do
/// not fit are left over for a second such kernel, which has the full arena.
struct piece_launch : grid {
  batch_header header;
  piece_table table;     ///< unless `binned_on_device`, when only `pieces` and `even_width` are set
  count_source counter;  ///< `word` may be null
  u32 sequence;
  u32 reports;     ///< from the blocks of this kernel and of one before it
  u32 run;         ///< how many neighbouring units a block bins together
  u32 block_room;  ///< the entries that each block has in the scratch
  std::byte* left_over;
  bool is_second;
  bool is_last;
};

}  // namespace warploom::detail
