// A merge sort of any number of unsigned keys by a group of any width, in the group's shared memory.
//
// Warps sort tiles of 2 KB in registers. The sorted runs are then merged in pairs, back and forth between two
// buffers, with each thread producing an equal piece of the output. A narrow unit has only its own lanes' registers,
// and sorts more than those hold in place.
#pragma once

#include <warploom/device/task/group.cuh>
#include <warploom/device/task/sorting_network.cuh>

namespace warploom::detail {

template <class Key>
class merge_sort {
 public:
  static constexpr unsigned keys_per_lane = 64 / sizeof(Key);
  static constexpr unsigned tile_size = keys_per_lane * warp_size;

  /// What one lane stores of a full tile. Buffers are whole shares, so those stores are vectors and need one check.
  struct alignas(16) share {
    Key keys[keys_per_lane];
  };

  WARPLOOM_FN static u32 all_shares(u32 count) { return shares(count) * (count > tile_size ? 2 : 1); }

  /// Returns `key_at(0)` to `key_at(count - 1)` in rising order, visible to the whole group. They lie in `memory`,
  /// which has `all_shares`. Collective.
  template <class KeyAt>
  WARPLOOM_FN static const Key* run(const group& g, Key* memory, u32 count, KeyAt key_at) {
    if (g.place_.is_narrow()) {
      run_narrow(g.place_.narrow(), memory, count, key_at);
      return memory;
    }
    Key* from = memory;
    for (u32 first = g.warp_rank() * tile_size; first < count; first += g.num_warps() * tile_size) {
      sort_tile(g.warp(), key_at, {first, count}, count - first, from + first);
    }
    g.sync();

    Key* to = from + shares(count) * keys_per_lane;
    for (u32 length = tile_size; length < count; length *= 2) {
      for (u32 piece = g.thread_rank(); piece < shares(count); piece += g.num_threads()) {
        merge_piece(from, to, count, length, piece);
      }
      g.sync();
      Key* const merged = to;
      to = from;
      from = merged;
    }
    return from;
  }

 private:
  /// Stands for a key past the end. A real key may equal it: equal keys are interchangeable.
  static constexpr Key padding = ~Key{0};
  /// Odd, so that the lanes of a warp write their pieces to different banks.
  static constexpr unsigned piece_keys = keys_per_lane + 1;

  WARPLOOM_FN static u32 shares(u32 count) { return (count + keys_per_lane - 1) / keys_per_lane; }

  /// Sorts the first tile of `keys`, with the smallest network that has `room`.
  template <class Lanes, class KeyAt>
  WARPLOOM_FN static void sort_tile(Lanes w, KeyAt key_at, range keys, u32 room, Key* to) {
    const u32 count = keys.end - keys.begin;
    if (room <= w.size()) {
      sort_in_registers<1>(w, key_at, keys.begin, count, to);
    } else if (keys_per_lane > 8 && room <= w.size() * 2) {
      sort_in_registers<2>(w, key_at, keys.begin, count, to);
    } else if (room <= w.size() * keys_per_lane / 4) {
      sort_in_registers<keys_per_lane / 4>(w, key_at, keys.begin, count, to);
    } else if (room <= w.size() * keys_per_lane / 2) {
      sort_in_registers<keys_per_lane / 2>(w, key_at, keys.begin, count, to);
    } else {
      sort_in_registers<keys_per_lane>(w, key_at, keys.begin, count, to);
    }
  }

  template <class KeyAt>
  WARPLOOM_FN static void run_narrow(narrow_lanes w, Key* memory, u32 count, KeyAt key_at) {
    const u32 most_in_registers = w.size() * keys_per_lane;
    if (count <= most_in_registers) {
      sort_tile(w, key_at, {0, count}, w.largest_around(count), memory);
    } else {
      for (u32 at = w.thread_rank(); at < count; at += w.size()) memory[at] = key_at(at);
      for (u32 length = 1; length < count; length *= 2) {
        order_pairs(w, memory, count, 2 * length - 1);
        for (u32 step = length / 2; step != 0; step /= 2) order_pairs(w, memory, count, step);
      }
    }
    w.sync(cpu::meeting::sync);
  }

  /// One step of the network of `lane_keys`, in memory. It orders key i and key i ^ `mask`, for every i.
  WARPLOOM_FN static void order_pairs(narrow_lanes w, Key* keys, u32 count, u32 mask) {
    w.sync(cpu::meeting::sync);
    for (u32 at = w.thread_rank(); at < count; at += w.size()) {
      const u32 other = at ^ mask;
      if (other < at || other >= count) continue;
      const Key first = smaller(keys[at], keys[other]);
      keys[other] = larger(keys[at], keys[other]);
      keys[at] = first;
    }
  }

  /// Sorts `Keys` keys a lane from `first` on, or all `count` if they are fewer.
  template <unsigned Keys, class Lanes, class KeyAt>
  WARPLOOM_FN static void sort_in_registers(Lanes w, KeyAt key_at, u32 first, u32 count, Key* to) {
    lane_keys<Key, Keys> mine;
    for (unsigned i = 0; i < Keys; ++i) {
      const unsigned position = i * w.size() + w.thread_rank();  // any order will do, so take the coalesced one
      mine.at[i] = position < count ? key_at(first + position) : padding;
    }
    mine.sort(w);
    if (w.thread_rank() * Keys >= count) return;
    constexpr std::size_t alignment = smaller<std::size_t>(Keys * sizeof(Key), 16);
    auto* out = static_cast<Key*>(__builtin_assume_aligned(to + w.thread_rank() * Keys, alignment));
    for (unsigned i = 0; i < Keys; ++i) out[i] = mine.at[i];
  }

  /// Writes one piece of the merge of two neighbouring runs of `length` keys, of which `count` may cut one short.
  WARPLOOM_FN static void merge_piece(const Key* from, Key* to, u32 count, u32 length, u32 piece) {
    const u32 piece_in_pair = piece & (2 * length / keys_per_lane - 1);
    const u32 first = (piece - piece_in_pair) * keys_per_lane;
    const u32 middle = smaller(first + length, count);
    const u32 end = smaller(first + 2 * length, count);
    const u32 out = first + piece_in_pair * piece_keys;
    if (out >= end) return;

    // Merge path: find where this piece starts in each run. The two positions add up to `sum`.
    const u32 sum = middle + out;
    u32 left = sum > end + first ? sum - end : first;
    for (u32 limit = smaller(out, middle); left < limit;) {
      const u32 probe = (left + limit) / 2;
      const bool taken = from[probe] <= from[sum - 1 - probe];
      left = taken ? probe + 1 : left;
      limit = taken ? limit : probe;
    }

    // Only the run being read is tracked: the position and the end of the other follow from their sums.
    u32 position = left;
    u32 run_end = middle;
    Key other_key = sum - left < end ? from[sum - left] : padding;
    const u32 wanted = end - out;
    for (unsigned i = 0; i < piece_keys; ++i, ++position) {
      const Key key = position < run_end ? from[position] : padding;
      if (other_key < key) {
        position = sum + i - position;
        run_end = middle + end - run_end;
      }
      if (i < wanted) to[out + i] = smaller(key, other_key);
      other_key = larger(key, other_key);
    }
  }
};

}  // namespace warploom::detail
