// How crews divide a batch among themselves, on the direct path.
//
// Work is reckoned in warps here: a unit counts once for each of its own. A round is as much as a block has warps.
#pragma once

#include <warploom/device/layout/geometry.hpp>

namespace warploom::detail {

/// The warps of `idle` that make up whole groups of this width. Groups start at multiples of it.
WARPLOOM_FN u32 whole_groups(u32 idle, u32 width) {
  u32 starts = 1;
  for (u32 step = width; step < most_warps; step *= 2) starts |= starts << step;
  for (u32 covered = 1; covered < width; covered *= 2) idle &= idle >> smaller(covered, width - covered);
  return (starts & idle) * low_bits(width);
}

/// The units of this width that start within so much work. Few widths need the division, which is slow.
WARPLOOM_FN u32 units_in(u32 work, u32 width) {
  return is_power_of_two(width) ? (work + width - 1) >> highest_bit(width) : divide_up(work, width);
}

/// A block's first share is up to this many rounds. A short batch then needs no second claim. The rest is the
/// tail, which evens out the costs that no hint told of.
inline constexpr u32 first_rounds = 2;

/// The blocks of a launch that take a first share. The relay's joins later, if the batch lasts.
WARPLOOM_FN u32 first_blocks(u32 launched) { return larger(launched - 1, 1U); }

/// How the first shares divide one queue. The widest units are dealt out first, round the blocks, until each has its
/// first rounds. So one atomic a queue, all at once, starts a block.
class first_deal {
 public:
  /// `work_before` is that of the queues ahead of this one.
  WARPLOOM_FN first_deal(u32 blocks, u32 round, u32 work_before, u32 units, u32 width)
      : blocks_{blocks},
        units_{units},
        dealt_{smaller(units, units_in(larger(blocks * round * first_rounds, work_before) - work_before, width))} {}

  /// What the block of this rank claims. Short shares differ by a unit, and the blocks take turns at the longer ones
  /// through all queues. Long shares are equal, so that each is one of the `hands` in whatever order the blocks claim.
  WARPLOOM_FN u32 share(u32 rank, u32 units_before) const {
    // Of the first n units of the batch, this block gets (n + blocks - 1 - rank) / blocks.
    const u32 start = is_long() ? blocks_ - 1 : units_before + blocks_ - 1 - rank;
    return (start + dealt_) / blocks_ - start / blocks_;
  }

  /// Whether the first shares may leave some of the queue.
  WARPLOOM_FN bool has_tail() const { return dealt_ != units_; }

  /// A sorted queue starts with its costliest units dealt out like cards, or one block would get them all.
  struct hands {
    u32 count;
    u32 size;

    /// Where the unit of this rank goes in the queue.
    WARPLOOM_FN u32 place(u32 rank) const { return rank < count * size ? rank % count * size + rank / count : rank; }
  };

  WARPLOOM_FN hands cards() const {
    const u32 size = is_long() ? divide_up(dealt_, blocks_) : dealt_ / blocks_;
    return {size != 0 ? smaller(blocks_, units_ / size) : 0, size};
  }

 private:
  WARPLOOM_FN bool is_long() const { return dealt_ >= 16 * blocks_; }

  u32 blocks_;
  u32 units_;
  u32 dealt_;
};

/// The work of a queue, short of what would overflow a batch's sum.
WARPLOOM_FN u32 work_of(u32 units, u32 width) { return smaller(units, 1U << 22) * width; }

inline constexpr u32 largest_share = 1024;  // in units

/// What a crew has learnt of its speed and of its batch, in one word.
class crew_pacing {
 public:
  /// At `now`, each block has about `fair` work to come.
  WARPLOOM_FN static crew_pacing first(u32 now, u32 fair) {
    return with(highest_bit((first_rounds - 1) * most_warps), now, fair);
  }

  /// The pace is the work that takes a few slices. A share cannot be given back, so the pace bounds how long others
  /// wait for the crew's warps.
  WARPLOOM_FN crew_pacing after_share(u32 slice_ns, u32 now) const {
    const u32 elapsed = (((now >> tick_bits) - (bits_ >> 16)) & low_bits(16)) << tick_bits;
    u32 doublings = bits_ & 15;
    doublings += u32{elapsed < slice_ns} + u32{elapsed < 2 * slice_ns};
    if (elapsed > 4 * slice_ns && doublings > 0) --doublings;
    // The batch may have come close to its end since, and a large share would then outlast all others.
    const u32 surely_to_come = elapsed > 8 * slice_ns ? smaller(fair(), u32{most_warps}) : fair();
    return with(smaller(doublings, 13U), now, surely_to_come);
  }

  /// Shares shrink toward the end of a batch, so that costs which no hint told of even out, but not until the claims
  /// would take longer than the units. Wide units fill their warps' parts and so take longer than `fair` reckons.
  WARPLOOM_FN u32 share(u32 width) const {
    const u32 pace = bit(bits_ & 15);
    const u32 guided = width == 1 ? fair() / 2 : fair() / 3;
    const u32 work = smaller(pace, larger(guided, smaller(smaller(pace / 4, u32{most_warps}), fair())));
    return smaller(units_in(larger(work, 1U), width), u32{largest_share});
  }

  /// How many units before the end of a share the next is fetched: about as many as run while that takes.
  WARPLOOM_FN u32 lead(u32 width) const { return units_in(bit(bits_ & 15) / 8, width); }

  /// A claim of `claimed` work has left so much. The other blocks will take theirs before this one claims again.
  WARPLOOM_FN crew_pacing after_claim(u32 claimed, u64 left, u32 blocks) const {
    const u32 each = divide_up(static_cast<u32>(smaller<u64>(left, 1U << 30)), blocks);
    return with(bits_ & 15, bits_ >> 16 << tick_bits, each - smaller(each, claimed / 2));
  }

 private:
  static constexpr u32 tick_bits = 8;  // so the time wraps after 17 ms, and now and then a slow share passes for quick

  WARPLOOM_FN static crew_pacing with(u32 doublings, u32 now, u32 fair) {
    crew_pacing made;
    made.bits_ = now >> tick_bits << 16 | smaller(fair, low_bits(12)) << 4 | doublings;
    return made;
  }
  WARPLOOM_FN u32 fair() const { return bits_ >> 4 & low_bits(12); }

  u32 bits_;
};

}  // namespace warploom::detail
