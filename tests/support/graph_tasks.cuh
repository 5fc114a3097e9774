// Graphs of units that show whether they ran in order.
#pragma once

#include <numeric>

#include "support/tasks.cuh"

namespace warploom::test {

/// Each unit's predecessors, as rows.
struct predecessor_rows {
  const u32* starts;
  const u32* units;
};

/// A unit's value mixes `salt` and the values of its predecessors, which it reads with plain and read-only loads. So it
/// is right only if they have all ended, and it sees their writes. A unit adds its value to what was there, so a second
/// run shows too.
template <bool MaySpill>
struct basic_fold {
  using unit = probe_unit;
  static constexpr bool portable = true;
  static constexpr bool may_spill = MaySpill;
  predecessor_rows before;
  u32* values;
  u32 salt = 0;

  __host__ __device__ static u32 mix(u32 id, u32 sum) { return ((sum ^ sum >> 15) + id) * 2654435761U | 1; }

  __host__ __device__ static u32 read_only(const u32* value) { return WARPLOOM_EITHER(__ldg(value), *value); }

  __host__ __device__ demand needs(unit u) const { return {.shared_bytes = u.bytes, .warps = u.warps, .cost = u.cost}; }

  __host__ __device__ void operator()(group& g, unit u) const {
    u32 sum = 0;
    for (u32 at = before.starts[u.id] + g.thread_rank(); at < before.starts[u.id + 1]; at += g.num_threads()) {
      sum += at % 2 == 0 ? values[before.units[at]] : read_only(values + before.units[at]);
    }
    if (u.warps != auto_warps && g.num_warps() != static_cast<unsigned>(u.warps)) ++sum;
    sum = g.reduce(sum + damaged_words(g, u.bytes, u.id, u.rounds), cuda::std::plus<>{});
    if (u.fail_with != 0) g.fail(u.fail_with);
    if (g.thread_rank() == g.num_threads() - 1) values[u.id] += mix(u.id, sum + salt);
  }
};
using fold = basic_fold<false>;
using spilling_fold = basic_fold<true>;

/// Units and edges, in an order that says nothing of which come first.
class test_graph {
 public:
  /// `forward` leads only from lower to higher positions among `listed`, whose ids are set here.
  test_graph(const std::vector<probe_unit>& listed, const std::vector<edge>& forward, u32 seed)
      : units(listed.size()), position(listed.size()) {
    std::mt19937 random{seed};
    std::iota(position.begin(), position.end(), 0);
    std::ranges::shuffle(position, random);
    for (u32 at = 0; at < listed.size(); ++at) (units[position[at]] = listed[at]).id = position[at];
    for (const edge each : forward) edges.push_back({position[each.from], position[each.to]});
    std::ranges::shuffle(edges, random);

    starts.assign(units.size() + 1, 0);
    for (const edge each : edges) ++starts[each.to];
    std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
    sources.resize(edges.size());
    for (const edge each : edges) sources[--starts[each.to]] = each.from;
  }

  /// What `fold` leaves in values that start at zero. The descendants of a unit that fails keep that zero.
  std::vector<u32> expected(u32 salt) const {
    std::vector<u32> values(units.size());
    for (const u32 id : position) {
      u32 sum = salt;
      bool dropped = false;
      for (u32 at = starts[id]; at < starts[id + 1]; ++at) {
        sum += values[sources[at]];
        dropped = dropped || values[sources[at]] == 0 || units[sources[at]].fail_with != 0;
      }
      values[id] = dropped ? 0 : fold::mix(id, sum);
    }
    return values;
  }

  std::vector<probe_unit> units;
  std::vector<edge> edges;
  std::vector<u32> position;  ///< of each listed unit
  std::vector<u32> starts;
  std::vector<u32> sources;
};

/// Up to `most_before` edges into each unit, from the `reach` units before it. Some repeat, and a few units are hubs.
inline std::vector<edge> random_edges(u32 size, u32 seed, u32 reach, u32 most_before) {
  std::mt19937 random{seed};
  std::vector<edge> edges{{0, size - 1}};
  for (u32 to = 1; to < size; ++to) {
    const u32 before = random() % 200 == 0 ? 70 : random() % (most_before + 1);
    for (u32 made = 0; made < before; ++made) {
      edges.push_back({random() % 16 == 0 ? to / 128 * 64 : to - 1 - random() % std::min(reach, to), to});
    }
  }
  return edges;
}

/// Waits for a batch of `fold`, and checks that each unit has its `expected` value. If the batch `may_be_cancelled`,
/// any may have none, as long as the batch says so.
inline ::testing::AssertionResult has_folded(const batch& handle, const buffer<u32>& values,
                                             const std::vector<u32>& expected, bool may_be_cancelled = false) {
  bool cancelled = false;
  try {
    handle.wait();
  } catch (const batch_error& problem) {
    cancelled = problem.cancelled();
    if (cancelled && !may_be_cancelled) return ::testing::AssertionFailure() << problem.what();
  }
  const std::vector<u32> found = values.to_host();
  std::size_t ran = 0;
  for (std::size_t id = 0; id < found.size(); ++id) {
    ran += found[id] != 0 ? 1 : 0;
    if (found[id] == expected[id] || (found[id] == 0 && cancelled)) continue;
    return ::testing::AssertionFailure() << "unit " << id << " has " << found[id] << ", not " << expected[id];
  }
  if (handle.progress() == ran && !(cancelled && ran == found.size())) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << ran << " units ran, and the batch counts " << handle.progress();
}

/// A graph's rows of predecessors, in a runtime's memory.
class graph_on_device {
 public:
  graph_on_device(detail::runtime_base& rt, const test_graph& graph)
      : starts_{rt.make_buffer(graph.starts)}, sources_{rt.make_buffer(graph.sources)} {}

  template <class Task = fold>
  Task task(const buffer<u32>& values, u32 salt = 0) const {
    return {{starts_.data(), sources_.data()}, values.data(), salt};
  }

 private:
  buffer<u32> starts_;
  buffer<u32> sources_;
};

}  // namespace warploom::test
