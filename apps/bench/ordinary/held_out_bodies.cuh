// Six more bodies, of other kinds, to show whether the worker's gains carry over. It is not tuned on the last three.
#pragma once

#include "bench/ordinary/bodies.cuh"

namespace warploom::bench {

/// Runs a filter of 16 taps along the row, as over audio clips of unequal length, and writes the result.
struct filter_body {
  static constexpr std::uint32_t taps = 16;

  template <class Team>
  static __device__ auto run(Team& team, row_arrays data, row unit, std::uint32_t* samples) {
    load_row(team, data, unit, samples);
    team.sync();
    std::uint32_t sum = 0;
    for (auto i = team.thread_rank(); i < unit.words; i += team.num_threads()) {
      std::uint32_t filtered = 0;
#pragma unroll
      for (std::uint32_t tap = 0; tap < taps; ++tap) {
        if (tap <= i) filtered += samples[i - tap] * (tap * (taps - tap) + 1);
      }
      data.output[unit.first + i] = filtered;
      sum += filtered ^ i;
    }
    return sum;
  }
};

/// Intersects two lists by binary search in the sorted one, as counting triangles does with two vertices' neighbours.
struct intersect_body {
  template <class Team>
  static __device__ auto run(Team& team, row_arrays data, row unit, std::uint32_t* sorted) {
    for (auto i = team.thread_rank(); i < unit.words; i += team.num_threads()) {
      sorted[i] = 4 * i + data.input[unit.first + i] % 4;
    }
    team.sync();
    std::uint32_t common = 0;
    for (auto i = team.thread_rank(); i < unit.words / 2; i += team.num_threads()) {
      const std::uint32_t key = __umulhi(data.input[unit.first + i], 4 * unit.words);
      std::uint32_t first = 0;
      for (std::uint32_t left = unit.words; left > 1; left -= left / 2) {
        if (sorted[first + left / 2] <= key) first += left / 2;
      }
      if (sorted[first] == key) common += key + 1;
    }
    return common;
  }
};

/// Groups the row's values by a skewed key, with a count and a total for each group, as an aggregate over a partition
/// does.
struct group_by_body {
  template <class Team>
  static __device__ auto run(Team& team, row_arrays data, row unit, std::uint32_t* table) {
    const std::uint32_t groups = unit.words / 2;
    for (auto i = team.thread_rank(); i < 2 * groups; i += team.num_threads()) table[i] = 0;
    team.sync();
    for (auto i = team.thread_rank(); i < unit.words; i += team.num_threads()) {
      const std::uint32_t value = data.input[unit.first + i];
      const std::uint32_t key = __umulhi(__umulhi(value, value * hash_factor), groups);
      atomicAdd(table + key, 1);
      atomicAdd(table + groups + key, value % 1000);
    }
    team.sync();
    std::uint32_t sum = 0;
    for (auto key = team.thread_rank(); key < groups; key += team.num_threads()) {
      if (table[key] != 0) sum += table[groups + key] / table[key] * (key + 1);
    }
    return sum;
  }
};

/// Turns the row's scores into probabilities, as attention does over sequences of unequal length. The total is kept in
/// fixed point, so that it does not depend on the order of the additions.
struct softmax_body {
  template <class Team>
  static __device__ auto run(Team& team, row_arrays data, row unit, std::uint32_t* scores) {
    const std::uint32_t count = unit.words - 2;
    std::uint32_t& highest = scores[count];
    std::uint32_t& total = scores[count + 1];
    const bool first_lane = team.thread_rank() % 32 == 0;
    if (team.thread_rank() == 0) highest = total = 0;
    team.sync();

    std::uint32_t most = 0;
    for (auto i = team.thread_rank(); i < count; i += team.num_threads()) {
      scores[i] = data.input[unit.first + i] % 4096;
      most = max(most, scores[i]);
    }
    most = __reduce_max_sync(0xffffffff, most);
    if (first_lane) atomicMax(&highest, most);
    team.sync();

    most = highest;
    std::uint32_t weights = 0;
    for (auto i = team.thread_rank(); i < count; i += team.num_threads()) {
      scores[i] = static_cast<std::uint32_t>(exp2f(16 - static_cast<float>(most - scores[i]) / 256));
      weights += scores[i];
    }
    weights = __reduce_add_sync(0xffffffff, weights);
    if (first_lane) atomicAdd(&total, weights);
    team.sync();

    const float scale = 1 / static_cast<float>(total);
    std::uint32_t sum = 0;
    for (auto i = team.thread_rank(); i < count; i += team.num_threads()) {
      const std::uint32_t probability = __float_as_uint(static_cast<float>(scores[i]) * scale);
      data.output[unit.first + i] = probability;
      sum += probability ^ i;
    }
    return sum;
  }
};

/// Writes the row's running totals, as decoding a list of differences does. It goes up a tree of partial sums and down
/// again, so it syncs often.
struct scan_body {
  template <class Team>
  static __device__ auto run(Team& team, row_arrays data, row unit, std::uint32_t* totals) {
    const auto add_across = [&](std::uint32_t first, std::uint32_t gap) {
      team.sync();
      for (auto i = first + 2 * gap * team.thread_rank(); i < unit.words; i += 2 * gap * team.num_threads()) {
        totals[i] += totals[i - gap];
      }
    };
    load_row(team, data, unit, totals);
    std::uint32_t gap = 1;
    for (; 2 * gap <= unit.words; gap *= 2) add_across(2 * gap - 1, gap);
    for (gap /= 2; gap != 0; gap /= 2) add_across(3 * gap - 1, gap);
    team.sync();
    std::uint32_t sum = 0;
    for (auto i = team.thread_rank(); i < unit.words; i += team.num_threads()) {
      data.output[unit.first + i] = totals[i];
      sum += totals[i] ^ i;
    }
    return sum;
  }
};

/// Finds the root of each node in a forest by following its parents, as labelling the parts of many small graphs does.
struct roots_body {
  template <class Team>
  static __device__ auto run(Team& team, row_arrays data, row unit, std::uint32_t* parents) {
    for (auto i = team.thread_rank(); i < unit.words; i += team.num_threads()) {
      const std::uint32_t draw = data.input[unit.first + i];
      parents[i] = draw % 64 == 0 ? i : __umulhi(draw, i);
    }
    team.sync();
    std::uint32_t sum = 0;
    for (auto i = team.thread_rank(); i < unit.words; i += team.num_threads()) {
      std::uint32_t root = i;
      while (parents[root] != root) root = parents[root];
      data.output[unit.first + i] = root;
      sum += root ^ i;
    }
    return sum;
  }
};

}  // namespace warploom::bench
