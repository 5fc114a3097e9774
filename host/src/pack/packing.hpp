// Getting a batch's task and units to where the device can read them.
#pragma once

#include <warploom/device/policy/pieces.hpp>
#include <warploom/host/engine.hpp>
#include <warploom/host/shapes.hpp>

#include "platform/memory.hpp"

namespace warploom::detail {

inline workload workload_of(const ready_units& units, u8 type) {
  return {units.count,
          units.way.arena_pages,
          units.way.direct,
          type,
          units.way.by_width ? 1U : units.most.warps,
          units.form == unit_form::graph,
          units.count_on_device != nullptr};
}

/// A batch that is ready for the ring, and the memory that must live until it ends.
struct packed_batch {
  explicit packed_batch(const task_bytes& task);

  void describe(const ready_units& units);
  /// Fills in the header that a narrow task's bytes start with.
  void describe(const bundle_header& narrow);
  void schedule(const submission& request) {
    if (request.ordered) batch.header.flags |= batch_flag::ordered;
    if (request.high_priority) batch.header.flags |= batch_flag::high_priority;
  }
  void track_in(u8* marks) { batch.header.marks = marks; }
  void start_after(std::span<const u32> sequences);
  void stamp(u32 launch) { batch.header.launch = launch; }

  /// Whether it can go by pieces on this grid, as far as its units allow. Those run no hooks.
  bool suits_pieces(const grid& gpu) const {
    return batch.header.has(batch_flag::direct) && batch.header.marks == nullptr && !gpu.hooks_every_unit();
  }
  /// Empty unless the host has binned it, so that it is not dealt.
  census units_by_width() const;
  /// For the resident kernel.
  void set_deal(deal cut);

  record batch;  ///< only the bytes up to the end of its payload are set
  workload work;
  width_ends widths{};
  count_source counter{};
  std::optional<bundle_header> bundles;
  memory_block narrow_units;
  memory_block staging;
  memory_block scratch;
};

/// Beyond this, the device sorts a batch in less time than one host thread takes: see `stager`.
inline constexpr u32 most_binned_on_host = 512;

/// A few units travel in the record. Up to `most_binned_on_host` are binned here, and read from staging where they lie.
void pack_few(packed_batch& packed, memory_cache& cache, const geometry& sizes, const host_units& units, u32 unit_size);

/// Gives a batch that the device is to sort, or a graph, the memory for that.
void reserve_scratch(packed_batch& packed, memory_cache& cache);

inline void pack(packed_batch& packed, memory_cache& cache, const ready_units& units) {
  packed.describe(units);
  reserve_scratch(packed, cache);
}

/// Bins units on the host and uploads them.
std::shared_ptr<const plan_state> build_plan(engine& owner, const shape_policy& shapes, const task_bytes& task,
                                             const host_units& units);

}  // namespace warploom::detail
