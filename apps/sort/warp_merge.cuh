// One warp's part in merging two sorted stretches that lie end to end in global memory.
#pragma once

#include <warploom/warploom.cuh>

#include <cuda/std/bit>

#include <cstddef>
#include <cstdint>

#include "common/device_math.cuh"

namespace warploom::sort {

class warp_merge {
 public:
  static constexpr unsigned keys_a_lane = 16;
  static constexpr unsigned tile = keys_a_lane * app::warp_lanes;
  /// A tile of each stretch, and one key that a merge reads but does not use.
  static constexpr unsigned staged_keys = 2 * tile + 1;
  static constexpr std::size_t bytes = bytes_for<std::uint32_t>(staged_keys);

  /// The left stretch is `keys[first, middle)`, and the right one `keys[middle, end)`. Collective.
  __host__ __device__ warp_merge(group& g, const std::uint32_t* keys, std::uint32_t first, std::uint32_t middle,
                                 std::uint32_t end)
      : w_(g.warp()),
        staged_(g.shared<std::uint32_t>(staged_keys).data()),
        keys_(keys),
        first_(first),
        middle_(middle),
        end_(end) {}

  /// Writes `to[out, stop)` of the merge, which fills `to[first, end)`. Collective.
  __host__ __device__ void write(std::uint32_t* to, std::uint32_t out, std::uint32_t stop) const {
    WARPLOOM_APP_NO_UNROLL
    for (std::uint32_t left = find_start(out); out < stop; out += tile) {
      stage(left, middle_ + out - left);
      left += merge_tile(w_, staged_);
      WARPLOOM_APP_UNROLL
      for (unsigned round = 0; round < keys_a_lane; ++round) {
        const unsigned at = round * app::warp_lanes + w_.thread_rank();
        if (out + at < stop) to[out + at] = staged_[at + at / keys_a_lane];
      }
      w_.sync();
    }
  }

 private:
  /// Stands for a key past the end of a stretch. A real key may equal it: equal keys are interchangeable.
  static constexpr std::uint32_t padding = UINT32_MAX;

  /// Where the left stretch stands when the merge has reached `out`. Each lane probes one of 32 even steps.
  [[nodiscard]] __host__ __device__ std::uint32_t find_start(std::uint32_t out) const {
    const std::uint32_t sum = middle_ + out;  // of the positions in the two
    std::uint32_t low = sum > end_ + first_ ? sum - end_ : first_;
    for (std::uint32_t high = app::smaller(out, middle_); low < high;) {
      const std::uint32_t step = (high - low + app::warp_lanes - 1) / app::warp_lanes;
      const std::uint32_t probe = low + (w_.thread_rank() + 1) * step - 1;
      low += step * cuda::std::popcount(w_.ballot(probe < high && keys_[probe] <= keys_[sum - 1 - probe]));
      high = app::smaller(high, low + step - 1);
    }
    return low;
  }

  __host__ __device__ void stage(std::uint32_t left, std::uint32_t right) const {
    WARPLOOM_APP_UNROLL
    for (unsigned round = 0; round < keys_a_lane; ++round) {
      const unsigned at = round * app::warp_lanes + w_.thread_rank();
      staged_[at] = left + at < middle_ ? keys_[left + at] : padding;
      staged_[tile + at] = right + at < end_ ? keys_[right + at] : padding;
    }
    w_.sync();
  }

  /// Replaces what is staged with its smaller half, in order, and returns how much of that came from the left. A
  /// gap after each lane's keys keeps the lanes in different banks.
  __host__ __device__ static std::uint32_t merge_tile(warp w, std::uint32_t* staged) {
    const unsigned sum = tile + w.thread_rank() * keys_a_lane;
    unsigned left = 0;
    for (unsigned high = sum - tile; left < high;) {
      const unsigned probe = (left + high) / 2;
      const bool taken = staged[probe] <= staged[sum - 1 - probe];
      left = taken ? probe + 1 : left;
      high = taken ? high : probe;
    }

    std::uint32_t merged[keys_a_lane];
    std::uint32_t left_key = staged[left];
    std::uint32_t right_key = staged[sum - left];
    WARPLOOM_APP_UNROLL
    for (unsigned i = 0; i < keys_a_lane; ++i) {
      const bool takes_left = left_key <= right_key;
      merged[i] = app::smaller(left_key, right_key);
      left += takes_left ? 1 : 0;
      const std::uint32_t next = staged[takes_left ? left : sum + i + 1 - left];
      left_key = takes_left ? next : left_key;
      right_key = takes_left ? right_key : next;
    }
    w.sync();
    WARPLOOM_APP_UNROLL
    for (unsigned i = 0; i < keys_a_lane; ++i) staged[w.thread_rank() * (keys_a_lane + 1) + i] = merged[i];
    w.sync();
    return w.shfl(left, app::warp_lanes - 1);
  }

  warp w_;
  std::uint32_t* staged_;
  const std::uint32_t* keys_;
  std::uint32_t first_;
  std::uint32_t middle_;
  std::uint32_t end_;
};

}  // namespace warploom::sort
