// A plan with edges: what the host uploads, and the state of one replay.
#pragma once

#include <warploom/device/base/word.hpp>
#include <warploom/device/layout/geometry.hpp>
#include <warploom/device/layout/record.hpp>

namespace warploom::detail {

/// Names a unit of a graph, with all that it takes to find it a group. Never zero.
struct link {
  u64 bits;

  WARPLOOM_FN static link of(u32 unit, footprint size, bool sole) {
    return {u64{sole} << 63 | u64{size.bits} << 32 | unit};
  }
  WARPLOOM_FN u32 unit() const { return static_cast<u32>(bits); }
  WARPLOOM_FN footprint size() const { return {static_cast<u32>(bits >> 32) & low_bits(footprint::width)}; }
  WARPLOOM_FN bool is_sole() const { return bits >> 63 != 0; }  ///< no other edge leads to that unit
};

inline constexpr u32 most_columns = 256;

/// Each block that usually takes part has a column to itself.
WARPLOOM_FN u32 graph_columns(const geometry& limits) {
  return smaller(larger(limits.blocks - 1, 1U), u32{most_columns});
}

/// Two counts in one word, so that one atomic takes cells for some units and counts those units too.
struct graph_flow {
  u64 bits;

  WARPLOOM_FN static graph_flow of_queued(u32 units) { return {u64{units} << 32 | units}; }
  WARPLOOM_FN u32 tail() const { return static_cast<u32>(bits >> 32); }  ///< the cells that are taken
  WARPLOOM_FN u32 live() const { return static_cast<u32>(bits); }        ///< the units that are queued or running
};

/// Cell i lies in column i modulo their number. A head is the next cell of its column that nobody has claimed.
struct graph_counters {
  alignas(128) device_word<u64> flow;  ///< a `graph_flow`
  u32 roots;                           ///< the units without predecessors, which fill the first cells
  alignas(128) device_word<u32> root_heads[most_columns];
  device_word<u32> later_heads[most_columns];  ///< among the cells after the roots'
};

/// The state of one replay, in device memory. It starts as a copy of the first bytes of the plan.
struct graph_state {
  static constexpr u32 chunk_bytes = 4096;  ///< what a warp copies at once

  std::byte* base;
  u32 count;

  WARPLOOM_FN graph_counters& counters() const { return *reinterpret_cast<graph_counters*>(base); }

  /// Each is zero, or the `link` of a unit that is ready. No unit is queued twice, so no cell is reused.
  WARPLOOM_FN device_word<u64>* cells() const {
    return reinterpret_cast<device_word<u64>*>(base + sizeof(graph_counters));
  }

  /// For each unit, the predecessors that have not ended.
  WARPLOOM_FN device_word<u32>* waits() const { return reinterpret_cast<device_word<u32>*>(cells() + count); }

  WARPLOOM_FN static std::size_t bytes(std::size_t count) {
    return align_up(sizeof(graph_counters) + count * (sizeof(u64) + sizeof(u32)), chunk_bytes);
  }
};

/// After that state, a plan has this for each unit: the `range` of its links, and then its entry. The links come last,
/// each unit's by falling priority. Their positions count links from the first unit's range.
WARPLOOM_FN constexpr std::size_t graph_entry_bytes(std::size_t entry_bytes) { return sizeof(link) + entry_bytes; }

}  // namespace warploom::detail
