// What a leader's units are, and where they come from.
#pragma once

#include <warploom/device/base/copies.cuh>
#include <warploom/device/layout/grid.hpp>

namespace warploom::detail {

enum class work_kind : u8 {
  entries,   ///< of a batch's queue
  indices,   ///< of a batch whose units are their own numbers
  count,     ///< strands of the device's sort, which only crews take
  scatter,   ///< the same, in its second phase
  children,  ///< of a `spawn_n`
  last,      ///< the unit of a `spawn`, or a continuation
  let_go,    ///< was spawned, and its node has been freed or passed on
};

struct alignas(16) work {
  // One load brings these, before each unit.
  const std::byte* units;
  u32 sequence;
  u8 type;
  work_kind kind;
  bool skips_counter;  ///< the batch ends well as soon as this one unit has run, so nothing need be counted
  bool has_hooks;      ///< each unit is traced, checked or tracked

  const std::byte* task;
  entry_header each;  ///< the need that all `indices` have

  WARPLOOM_FN bool submitted() const { return kind == work_kind::entries || kind == work_kind::indices; }
  WARPLOOM_FN bool spawned() const {
    return kind == work_kind::children || kind == work_kind::last || kind == work_kind::let_go;
  }
};

WARPLOOM_FN work describe_phase(const grid& gpu, phase_tag tag, u32 sequence, const batch_header& header) {
  work job{};
  job.task = gpu.slot(sequence).batch.payload;
  job.sequence = sequence;
  job.type = header.type;
  if (!tag.runs_units()) {
    job.kind = tag.is(phase::count) ? work_kind::count : work_kind::scatter;
    return job;
  }
  job.kind = header.form == unit_form::indices ? work_kind::indices : work_kind::entries;
  job.each = entry_header::of(0, header.most);
  job.units = header.entries(job.task);
  job.skips_counter = header.count == 1;
  job.has_hooks = header.marks != nullptr || gpu.hooks_every_unit();
  return job;
}

WARPLOOM_FN work describe_phase(const grid& gpu, phase_tag tag) {
  const batch_slot& slot = gpu.slot(tag.batch());
  return describe_phase(gpu, tag, fetch<u32>(&slot.sequence), fetch<batch_header, 16>(&slot.batch.header));
}

}  // namespace warploom::detail
