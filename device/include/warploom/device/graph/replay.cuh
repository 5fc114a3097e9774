// What the units of one replay of a graph share. All scalar.
#pragma once

#include <warploom/device/block/assignment.cuh>
#include <warploom/device/block/prefetch.cuh>
#include <warploom/device/layout/graph.hpp>

namespace warploom::detail {

/// Each warp that stands by for a graph keeps this beside its assignment.
struct alignas(16) replay {
  std::byte* memory;
  u32 count;
  phase_tag tag;

  WARPLOOM_FN graph_state state() const {
    WARPLOOM_EITHER(__builtin_assume(__isGlobal(memory)), );
    return {memory, count};
  }
};

WARPLOOM_FN replay& replay_of(u32 warp) { return warp_map::replay::as<replay>(shared_base(), warp); }

struct graph_work {
  work job;
  replay of;
  u32 entry_bytes;

  WARPLOOM_FN const std::byte* entry(u32 unit) const { return job.units + unit * graph_entry_bytes(entry_bytes); }

  /// Lane i gets the i-th of these links, or zero.
  WARPLOOM_FN link link_of_lane(range links) const {
    return lane_index() < links.size() ? fetch<link>(job.units + (links.begin + lane_index()) * sizeof(link)) : link{};
  }

  /// An acquire would undo it.
  WARPLOOM_FN void prefetch_entry(link unit) const {
    prefetch(entry(unit.unit()));
    prefetch(entry(unit.unit()) + entry_bytes + sizeof(u32));
  }
};

WARPLOOM_FN graph_work describe_graph(const grid& gpu, phase_tag tag, u32 sequence, const batch_header& header) {
  work job = describe_phase(gpu, tag, sequence, header);
  job.units = header.units + graph_state::bytes(header.count);
  return {job, {header.scratch, header.count, tag}, header.entry_bytes};
}

}  // namespace warploom::detail
