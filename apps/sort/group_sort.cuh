// A merge sort of any number of keys by a group of any width, in the group's shared memory.
//
// Warps sort tiles of 512 keys in registers. The sorted runs are then merged in pairs, back and forth between two
// buffers, with each thread producing an equal piece of the output.
#pragma once

#include <warploom/warploom.cuh>

#include <cuda/std/span>

#include <cstddef>
#include <cstdint>

#include "sort/warp_network.cuh"

namespace warploom::sort {

class group_sort {
 public:
  static constexpr unsigned keys_per_lane = 16;
  static constexpr unsigned tile_keys = keys_per_lane * app::warp_lanes;

  /// The shared memory that `run` takes.
  __host__ __device__ static std::size_t bytes(std::uint32_t count) {
    return bytes_for<share>(shares(count) * buffers(count));
  }

  /// Returns `keys[0, count)` in rising order, visible to the whole group. Collective. `count` is below 2^30.
  __host__ __device__ static cuda::std::span<const std::uint32_t> run(group& g, const std::uint32_t* keys,
                                                                      std::uint32_t count) {
    auto* from = reinterpret_cast<std::uint32_t*>(g.shared<share>(shares(count) * buffers(count)).data());
    for (std::uint32_t first = g.warp_rank() * tile_keys; first < count; first += g.num_warps() * tile_keys) {
      // A short tile takes a smaller network.
      const std::uint32_t left = count - first;
      if (left <= app::warp_lanes) {
        sort_tile<1>(g.warp(), keys + first, left, from + first);
      } else if (left <= 4 * app::warp_lanes) {
        sort_tile<4>(g.warp(), keys + first, left, from + first);
      } else if (left <= 8 * app::warp_lanes) {
        sort_tile<8>(g.warp(), keys + first, left, from + first);
      } else {
        sort_tile<keys_per_lane>(g.warp(), keys + first, left, from + first);
      }
    }
    g.sync();

    std::uint32_t* to = from + shares(count) * keys_per_lane;
    for (std::uint32_t length = tile_keys; length < count; length *= 2) {
      for (std::uint32_t piece = g.thread_rank(); piece < shares(count); piece += g.num_threads()) {
        merge_piece(from, to, count, length, piece);
      }
      g.sync();
      std::uint32_t* const merged = to;
      to = from;
      from = merged;
    }
    return {from, count};
  }

 private:
  /// Stands for a key past the end. A real key may equal it: equal keys are interchangeable.
  static constexpr std::uint32_t padding = UINT32_MAX;
  /// Odd, so that the lanes of a warp write their pieces to different banks.
  static constexpr unsigned piece_keys = keys_per_lane + 1;

  /// What one lane stores of a full tile. Buffers are whole shares, so those stores are vectors and need one check.
  struct alignas(16) share {
    std::uint32_t keys[keys_per_lane];
  };

  __host__ __device__ static std::uint32_t shares(std::uint32_t count) {
    return (count + keys_per_lane - 1) / keys_per_lane;
  }
  __host__ __device__ static unsigned buffers(std::uint32_t count) { return count > tile_keys ? 2 : 1; }

  /// Sorts the first `32 * Keys` of `count` keys, or all if they are fewer.
  template <unsigned Keys>
  __host__ __device__ static void sort_tile(warp w, const std::uint32_t* from, std::uint32_t count, std::uint32_t* to) {
    lane_keys<Keys> mine;
    for (unsigned i = 0; i < Keys; ++i) {
      const unsigned position = i * app::warp_lanes + w.thread_rank();  // any order will do, so take the coalesced one
      mine.at[i] = position < count ? from[position] : padding;
    }
    mine.sort(w);
    if (w.thread_rank() * Keys >= count) return;
    auto* out = static_cast<std::uint32_t*>(__builtin_assume_aligned(to + w.thread_rank() * Keys, Keys < 4 ? 4 : 16));
    for (unsigned i = 0; i < Keys; ++i) out[i] = mine.at[i];
  }

  /// Writes one piece of the merge of two neighbouring runs of `length` keys, of which `count` may cut one short.
  __host__ __device__ static void merge_piece(const std::uint32_t* from, std::uint32_t* to, std::uint32_t count,
                                              std::uint32_t length, std::uint32_t piece) {
    const std::uint32_t piece_in_pair = piece & (2 * length / keys_per_lane - 1);
    const std::uint32_t first = (piece - piece_in_pair) * keys_per_lane;
    const std::uint32_t middle = app::smaller(first + length, count);
    const std::uint32_t end = app::smaller(first + 2 * length, count);
    const std::uint32_t out = first + piece_in_pair * piece_keys;
    if (out >= end) return;

    // Merge path: find where this piece starts in each run. The two positions add up to `sum`.
    const std::uint32_t sum = middle + out;
    std::uint32_t left = sum > end + first ? sum - end : first;
    for (std::uint32_t limit = app::smaller(out, middle); left < limit;) {
      const std::uint32_t probe = (left + limit) / 2;
      const bool taken = from[probe] <= from[sum - 1 - probe];
      left = taken ? probe + 1 : left;
      limit = taken ? limit : probe;
    }

    // Only the run being read is tracked: the position and the end of the other follow from their sums.
    std::uint32_t position = left;
    std::uint32_t run_end = middle;
    std::uint32_t other_key = sum - left < end ? from[sum - left] : padding;
    const std::uint32_t wanted = end - out;
    for (unsigned i = 0; i < piece_keys; ++i, ++position) {
      const std::uint32_t key = position < run_end ? from[position] : padding;
      if (other_key < key) {
        position = sum + i - position;
        run_end = middle + end - run_end;
      }
      if (i < wanted) to[out + i] = app::smaller(key, other_key);
      other_key = app::larger(key, other_key);
    }
  }
};

}  // namespace warploom::sort
