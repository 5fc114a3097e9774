// The memory of a batch that the device bins: where the host stages it, and where it is sorted.
#pragma once

#include <warploom/device/layout/record.hpp>

namespace warploom::detail {

/// How far the host has come with staging a batch, in one word: the units so far, or at last what they have in common.
struct feed {
  u64 bits;

  WARPLOOM_FN static feed partial(u32 units) { return {units}; }
  WARPLOOM_FN static feed complete(need most, route way) {
    const u64 how = (way.direct ? direct_bit : 0) | (way.sorted ? sorted_bit : 0) | (way.by_width ? by_width_bit : 0);
    const u32 sizes = way.arena_pages << byte_bits | smaller(most.bytes, low_bits(byte_bits));
    return {end | how | u64{most.warps} << 48 | u64{most.cost} << 32 | sizes};
  }
  /// A unit was refused, so none may run.
  WARPLOOM_FN static feed abandoned() { return {end}; }

  WARPLOOM_FN bool covers(u32 unit) const { return unit < bits; }
  WARPLOOM_FN bool ended() const { return bits >= end; }
  WARPLOOM_FN bool is_abandoned() const { return bits == end; }
  WARPLOOM_FN route way() const {
    return {.direct = (bits & direct_bit) != 0,
            .sorted = (bits & sorted_bit) != 0,
            .by_width = (bits & by_width_bit) != 0,
            .arena_pages = static_cast<u32>(bits) >> byte_bits};
  }
  WARPLOOM_FN need most() const {
    const u32 bytes = static_cast<u32>(bits) & low_bits(byte_bits);
    return {bytes, static_cast<u16>(bits >> 32), static_cast<u8>(bits >> 48)};
  }

  static constexpr u32 byte_bits = 20;  // more than any arena, and all that spill are binned alike
  static constexpr u64 sorted_bit = u64{1} << 56;
  static constexpr u64 by_width_bit = u64{1} << 57;
  static constexpr u64 direct_bit = u64{1} << 58;
  static constexpr u64 end = u64{1} << 63;
};

/// Mapped memory, which the host writes. `Byte` is const on the device.
template <class Byte>
struct staging_area {
  static constexpr std::size_t line = 128;

  Byte* base;
  std::size_t count;

  /// A `feed`. Its release publishes the needs and the units that it covers.
  WARPLOOM_FN auto& fed() const {
    return *reinterpret_cast<std::conditional_t<std::is_const_v<Byte>, const mapped_word<u64>, mapped_word<u64>>*>(
        base);
  }
  WARPLOOM_FN Byte* needs() const { return base + line; }
  WARPLOOM_FN Byte* units() const { return needs() + align_up(count * sizeof(need), line); }

  static std::size_t bytes(std::size_t count, std::size_t unit_bytes) {
    return line + align_up(count * sizeof(need), line) + count * unit_bytes;
  }
};

/// Device memory. The entries of a batch that is not sorted run where they first land.
struct binning_scratch {
  struct histogram {
    device_word<u32> counts[sort_keys];  ///< units with each key; after the count phase, where it starts in its queue
    alignas(128) queue_bounds table[queue_count];  ///< kept from the count phase for those after it
    /// `first_blocks` of the launch that ended the count phase. It is zero until the queues are laid out, and its
    /// release publishes them.
    device_word<u32> blocks;
  };
  /// Holds the unit's `need` until it has a key.
  struct alignas(8) placing {
    u32 key;
    u32 rank;  ///< among the units with that key
  };

  std::byte* base;
  std::size_t count;
  std::size_t stride;  ///< of an entry

  WARPLOOM_FN histogram& keys() const { return *reinterpret_cast<histogram*>(base); }
  WARPLOOM_FN std::byte* unsorted() const { return base + sizeof(histogram); }
  WARPLOOM_FN std::byte* sorted() const { return unsorted() + count * stride; }
  WARPLOOM_FN placing* placings() const { return reinterpret_cast<placing*>(sorted() + count * stride); }

  WARPLOOM_FN static bool may_sort(u8 flags) { return (flags & (batch_flag::sorted | batch_flag::unfinished)) != 0; }
  static std::size_t bytes(std::size_t count, std::size_t stride, u8 flags) {
    return sizeof(histogram) + count * (may_sort(flags) ? 2 * stride + sizeof(placing) : stride);
  }
};

}  // namespace warploom::detail
