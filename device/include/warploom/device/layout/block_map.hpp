// Who owns which bytes at the start of a block's shared memory. All of them start zeroed, and the arena follows.
//
// Each owner defines its state in its own folder. The build fails if that outgrows its region.
#pragma once

#include <warploom/device/layout/geometry.hpp>

namespace warploom::detail {

/// A stretch of shared memory. One that each warp has repeats every `Stride` bytes.
template <u32 Offset, u32 Bytes, u32 Stride = 0>
struct region {
  static constexpr u32 end = Offset + Bytes;

  template <u32 More>
  using then = region<end, More, Stride>;

  template <class State>
  WARPLOOM_FN static State& as(std::byte* shared, u32 warp = 0) {
    static_assert(sizeof(State) <= Bytes && Offset % alignof(State) == 0 && Stride % alignof(State) == 0);
    return *reinterpret_cast<State*>(shared + warp * Stride + Offset);
  }
};

/// A warp's state lies together, so that one register addresses all of it and it takes no others from the task.
struct warp_map {
  static constexpr u32 bytes = 144;

  using assignment = region<0, 80, bytes>;  // block/
  using lineage = assignment::then<16>;     // spawn/
  using status = lineage::then<16>;         // block/
  using unreported = status::then<8>;       // batch/
  using stale_claim = unreported::then<8>;  // leader/
  using exchange = stale_claim::then<8>;    // task/
  using started_at = exchange::then<4>;     // leader/
  using leader = started_at::then<2>;       // leader/
  using stack = leader::then<2>;            // spawn/
  static_assert(stack::end <= bytes);

  /// A warp that keeps a crew's state leads nothing meanwhile, so that state takes the place of a leader's.
  using crew = region<0, lineage::end, bytes>;  // block/

  /// Nor has a warp in a crew a stale claim of its own.
  using spare = stale_claim;  // block/

  /// A warp that stands by for a graph neither spawns nor claims.
  using replay = lineage;       // graph/
  using summons = stale_claim;  // graph/
};

struct block_map {
  using warps = region<0, most_warps * warp_map::bytes>;
  using arena = warps::then<736>;             // block/
  using mailboxes = arena::then<128>;         // block/
  using block_code = mailboxes::then<80>;     // task/
  using chime = block_code::then<8>;          // block/
  using scout_signals = chime::then<28>;      // block/
  using prefetched = scout_signals::then<4>;  // block/
  using dry_queue = prefetched::then<4>;      // leader/
  using scout = dry_queue::then<180>;         // scout/
  using relay = scout::then<608>;             // relay/
  using standby = relay::then<8>;             // graph/

  /// The relay's block runs no pieces, so their state takes the place of its.
  using piece = region<scout::end, 128>;  // block/
  using piece_bins = piece::then<160>;    // leader/
  static_assert(piece_bins::end <= relay::end);
};

inline constexpr u32 arena_offset = align_up(block_map::standby::end, page_bytes);

}  // namespace warploom::detail
