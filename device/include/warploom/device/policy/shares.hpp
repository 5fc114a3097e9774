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

/// The blocks of a launch that take a first share. The relay's joins later, if the batch lasts.
WARPLOOM_FN u32 first_blocks(u32 launched) { return larger(launched - 1, 1U); }

/// One queue's place in the work of its batch, with the queues laid end to end from the widest down.
struct queue_extent {
  u32 batch_work;
  u32 work_before;
  u32 units;
  u32 width;
};

/// How the first shares divide one queue.
///
/// The batch's work is cut into a piece for each block, of up to a round, and then into a second for each in the other
/// direction. A block takes the units that start in its pieces, with one atomic a queue, all at once. So one that has a
/// very wide unit has few others, and a short batch needs no second claim. The rest is the tail, which evens out the
/// costs that no hint told of.
class first_deal {
 public:
  WARPLOOM_FN first_deal(u32 blocks, u32 round, queue_extent queue)
      : queue_{queue},
        blocks_{blocks},
        each_{divide_up(queue.batch_work, blocks)},
        first_{smaller(each_, round)},
        second_{smaller(each_ - first_, round)} {}

  /// What the block of this rank claims. Long shares of the last queue do not stop at its end, so that they have equal
  /// work. For units of one warp, each is then one of the `hands` in whatever order the blocks claim.
  WARPLOOM_FN u32 share(u32 rank) const {
    const bool endless = is_long() && queue_.work_before + queue_.units * queue_.width == queue_.batch_work;
    const u32 most = endless && queue_.units != 0 ? max_units : queue_.units;
    const auto piece = [&](u32 start, u32 work) { return started(start + work, most) - started(start, most); };
    return piece(rank * first_, first_) + piece(blocks_ * first_ + (blocks_ - 1 - rank) * second_, second_);
  }

  /// Whether the first shares leave some of the queue.
  WARPLOOM_FN bool has_tail() const { return dealt() != queue_.units; }

  /// The work that each block has to come after its first share.
  WARPLOOM_FN u32 work_to_come() const { return each_ - first_ - second_; }

  /// A sorted queue starts with its costliest units dealt out like cards, or one block would get them all.
  struct hands {
    u32 count;
    u32 size;

    /// Where the unit of this rank goes in the queue.
    WARPLOOM_FN u32 place(u32 rank) const { return rank < count * size ? rank % count * size + rank / count : rank; }
  };

  WARPLOOM_FN hands cards() const {
    if (dealt() == 0) return {};
    const u32 takers = smaller(smaller(blocks_, dealt()), divide_up(dealt() * queue_.width, first_));
    const u32 size = is_long() ? divide_up(dealt(), takers) : dealt() / takers;
    return {smaller(takers, queue_.units / size), size};
  }

 private:
  /// How many units of the queue start within so much of the batch's work, if it has `most`.
  WARPLOOM_FN u32 started(u32 work, u32 most) const {
    return smaller(units_in(larger(work, queue_.work_before) - queue_.work_before, queue_.width), most);
  }
  WARPLOOM_FN u32 dealt() const { return started(blocks_ * (first_ + second_), queue_.units); }
  WARPLOOM_FN bool is_long() const { return first_ + second_ >= 16 * queue_.width; }

  queue_extent queue_;
  u32 blocks_;
  u32 each_;  // a block's part of the batch's work
  u32 first_;
  u32 second_;
};

/// The work of a queue, short of what would overflow a batch's sum.
WARPLOOM_FN u32 work_of(u32 units, u32 width) { return smaller(units, 1U << 22) * width; }

inline constexpr u32 largest_share = 1024;  // in units

/// What a crew has learnt of its speed and of its batch, in one word.
class crew_pacing {
 public:
  /// At `now`, each block has about `fair` work to come.
  WARPLOOM_FN static crew_pacing first(u32 now, u32 fair) { return with(highest_bit(most_warps), now, fair); }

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
