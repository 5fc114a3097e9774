// The loops in which a block's warps run their piece of a dealt batch.
//
// Widths only narrow from turn to turn, so groups only split, and no warp waits for one outside its group.
#pragma once

#include <warploom/device/batch/tickets.cuh>
#include <warploom/device/block/piece.cuh>
#include <warploom/device/leader/direct.cuh>

namespace warploom::detail {

/// No group may be using its barrier. Collective, by the block.
WARPLOOM_FN void sync_block(const grid& gpu) {
  sync_group(0, gpu.sizes.block_warps, cpu::meeting::sync);
  converge_warp();
}

/// Whether the leader's next unit is to run. If not, it is dropped with all that would follow. Scalar.
WARPLOOM_FN bool may_go_on(const grid& gpu, piece& own) {
  const u32 sequence = own.job().sequence;
  if (const auto now = static_cast<u32>(nanoseconds()); check_is_due(gpu.slice_ns, now, own.checked_at())) {
    if (gpu.slot(sequence).cancelled.load() == cancel_mark(sequence)) own.close();
    own.note_check(now);
  }
  if (!own.closed()) return true;
  mark_dropped(gpu.slot(sequence));
  return false;
}

/// For the CPU back end's sanitizer. The group's other warps may already be in their next units, so each sees to its
/// own part. A unit that has the block to itself may reach beyond the last.
inline void forbid_own_part(const grid& gpu, membership place, u32 unit_bytes) {
  const u32 beyond = place.rank + 1 == place.warps ? unit_bytes - smaller(unit_bytes, place.warps * gpu.part_bytes) : 0;
  if (place.lane == 0) cpu::forbid_access(shared_base() + slab_offset_of(gpu, warp_index()), gpu.part_bytes + beyond);
  converge_warp();
}

/// Returns whether the unit has run. `task_of()` gives the task. Collective, by the unit's group.
template <class Task, bool Wide, class TaskOf>
WARPLOOM_FN bool run_dealt_unit(const grid& gpu, dealt_unit dealt, const TaskOf& task_of) {
  piece& own = block_piece();
  const auto place = membership::on_direct_path<Wide>(warp_index(), dealt.width);
  const bool is_first = place.rank == 0 && place.lane == 0;
  const u32 slab_offset = slab_offset_of(gpu, place.leader);

  const crew_work job = own.job();
  const auto next = fetch_for_crew<typename Task::unit>(own, job, dealt.entry, place.warps);
  decltype(auto) task = task_of();
  u32 runs = is_first && may_go_on(gpu, own);
  if (runs != 0) {
    status_of(place.leader).set_unit(next.header);
    show_unit(gpu, place.leader, job.sequence, next.header);
  }
  if constexpr (Wide) {
    if (is_first) exchange_of(place.leader).claim() = runs;
    place.sync(cpu::meeting::sync);
    runs = exchange_of(place.leader).claim();
  }
  converge_warp();
  if (!any_lane(runs != 0)) {
    if (Wide) place.sync(cpu::meeting::sync);  // before the leader's next work overwrites that word
    return false;
  }

  WARPLOOM_EITHER(, cpu::note_leader(place.leader));
  call_body(gpu, task, next.unit, place, {slab_offset, next.header.bytes()});
  converge_warp();
  WARPLOOM_EITHER(, forbid_own_part(gpu, place, next.header.bytes()));
  if (is_first) {
    own.count_unit();
    log_own_failure(gpu, own.job().sequence);
  }
  converge_warp();
  return true;
}

/// Runs this warp's part of the block's piece. Collective.
template <class Task, class TaskOf>
WARPLOOM_FN void run_piece(const grid& gpu, const TaskOf& task_of) {
  piece& own = block_piece();
  dealt_unit next{};
  for (u32 turn = 0; any_lane(turn < own.table().free_turn); ++turn) {
    next = unit_in_turn(own.table(), own.index(), turn, warp_index());
    if (is_bundled<Task> || any_lane(next.width <= 1)) break;
    if (!run_dealt_unit<Task, !is_bundled<Task>>(gpu, next, task_of)) return;
    next = {};
  }
  for (;; next = {}) {
    if (any_lane(next.width == 0)) next = on_first_lane([&] { return own.claim(); });
    if (any_lane(next.width == 0) || !run_dealt_unit<Task, false>(gpu, next, task_of)) return;
  }
}

/// In the resident kernel: gives back this warp's grant. The last to do so reports. Scalar.
WARPLOOM_FN void leave_piece(const grid& gpu) {
  piece& own = block_piece();
  show_no_unit(gpu);
  const bool reports = own.let_go() && own.verdict() != piece_verdict::defer;
  const piece_report done =
      reports ? piece_report{own.job().sequence, own.take_finished(), own.depth()} : piece_report{};
  block_arena().release();
  if (reports) report_piece(gpu, done);
}

}  // namespace warploom::detail
