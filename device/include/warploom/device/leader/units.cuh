// The loop that runs the units of a leader that the scout or the relay has placed.
#pragma once

#include <warploom/device/batch/signals.cuh>
#include <warploom/device/leader/claims.cuh>
#include <warploom/device/leader/hooks.cuh>
#include <warploom/device/leader/one_unit.cuh>
#include <warploom/device/spawn/lending.cuh>

namespace warploom::detail {

/// Whether a scout could find anything to do, in a block whose warps are all busy with spawning work of this batch. A
/// look takes a leader out of its loop, and several would leave theirs before one has the post. Collective.
WARPLOOM_FN bool spawning_needs_look(const grid& gpu, u32 sequence) {
  const phase_tag posted{gpu.control->relay.board[lane_index()].load()};
  const u32 signal = gpu.control->signals.polled[lane_index() % 4].load();
  const bool other_batch = posted.bits != 0 && posted.batch() != (sequence & low_bits(28));
  const bool hungry = lane_index() == grid_signals::hungry && static_cast<i32>(signal) > 0;
  return any_lane(other_batch | hungry | is_call(signal) | (block_arena().keepers() != 0));
}

/// Whether a leader that has run for a slice must leave its loop. Collective.
template <bool Spawns>
WARPLOOM_FN bool must_look_up(const grid& gpu, const assignment& own, u32 now) {
  const overdue<Spawns> late{gpu, own, now};
  if constexpr (!Spawns) return any_lane(late.look | late.report);
  scout_signals& scout = block_signals();
  if (any_lane(scout.wants_sharing() | ((scout.signals() & ~scout_signal::starved) != 0) | late.report)) return true;
  if (!any_lane(late.look & (scout.post() == scout_post::vacant))) return false;
  if (spawning_needs_look(gpu, own.job().sequence)) return true;
  if (lane_index() == 0) scout.note_look(now);
  return false;
}

/// A small task stays in registers from unit to unit.
template <class Task>
struct leaders_task {
  WARPLOOM_FN explicit leaders_task(const work& job) : kept{fetch_arguments<Task, 16>(job.task)} {}
  WARPLOOM_FN const Task& get(const work&) const { return kept; }

  Task kept;
};

/// A larger one would take more of them than a body can spare.
template <class Task>
  requires(sizeof(Task) > 32)
struct leaders_task<Task> {
  WARPLOOM_FN explicit leaders_task(const work&) {}
  WARPLOOM_FN Task get(const work& job) const { return fetch_arguments<Task, 16>(job.task); }
};

/// An assistant runs one unit. A leader goes on from unit to unit and from claim to claim, until something needs the
/// state machine. This is the hot loop: all lanes run it together, and it keeps little but its range in registers.
/// Returns whether the leader has nothing left to find.
template <class Task, class... Tasks>
WARPLOOM_FN bool run_units(const grid& gpu, u32 leader, bool leads, u32 assists_at) {
  constexpr bool spawns = (spawning_task<Tasks, Tasks...> || ...);
  assignment& lead = assignment_of(leader);
  unit_status& status = status_of(leader);
  const leaders_task<Task> own_task{lead.job()};
  range claimed = lead.claimed();
  u32 count = 0;
  auto checked_at = static_cast<u32>(nanoseconds());
  pause reason = pause::none;
  converge_warp();

  for (;;) {
    // Every access to shared memory here takes a turn from the units that are running, so read 16 bytes at a time.
    const work job = lead.job();
    const allowance room = lead.room();
    const auto& task = own_task.get(job);
    const auto next = fetch_unit<Task, spawns>(gpu, task, leader, job, claimed.begin);
    const entry_header header = next.header;
    const bool too_large = header.bytes() > gpu.sizes.max_shared_bytes;
    const bool spills = spilling_task<Task> && too_large && header.bytes() <= gpu.pool.max_spill_bytes;
    if (leads) {
      const u32 bytes = spills ? gpu.sizes.max_shared_bytes : header.bytes();
      const bool fits = (static_cast<i32>(bytes) <= room.slab_bytes) & group_suits(room.group_warps, header.warps());
      if (lane_index() == 0) {
        status.set_unit(header);
        lead.keep(claimed);
        show_unit(gpu, leader, job.sequence, header);
      }
      if (!fits || (spawns && count == 0 && hoards(gpu, lead, header))) {
        reason = bytes > gpu.sizes.max_shared_bytes ? pause::refused : pause::misfit;
        break;
      }
      if (job.has_hooks | spills | (header.warps() != 1)) {
        prepare_memory(gpu, lead.room().slab_offset, header.bytes(), spills);
        if (header.warps() != 1) call_group(header.warps());
      }
      converge_warp();
    }

    const auto place = membership::as_placed(leader, leads, assists_at, header.warps());
    call_placed_body<Task, Tasks...>(gpu, task, next.unit, place, room.slab_offset, header.bytes(), spills);
    converge_warp();
    if (!leads) return false;

    ++count;
    ++claimed.begin;
    // Not for a spill: lane 0 may have passed that on to another SM before this lane gets here.
    WARPLOOM_EITHER(, cpu::forbid_access(shared_base() + lead.room().slab_offset, spills ? 0 : header.bytes()));
    if constexpr (spawning_task<Task, Tasks...>) claimed.end = lead.claimed().end;
    if (status.failed() | job.has_hooks | spills) {
      give_up_memory<Task>(gpu, lead.room().slab_offset, spills);
      reason = pause::after_unit;
      break;
    }
    if constexpr (spawning_task<Task, Tasks...>) break;

    const auto now = static_cast<u32>(nanoseconds());
    if (any_lane(now - checked_at > gpu.slice_ns)) {
      checked_at = now;
      if (must_look_up<spawns>(gpu, lead, now)) break;
    }
    if (!claimed.empty()) continue;
    if (!lead.claims().may_claim || (spawns && lead.job().spawned())) break;
    claimed = on_first_lane([&] { return claim_more(gpu, now); });
    if (claimed.empty()) break;
    constexpr u32 stride = entry_bytes(sizeof(typename Task::unit));
    const range later{claimed.begin + 1, claimed.end};
    if (lead.job().kind == work_kind::entries) prefetch_entries(lead.job().units, stride, later);
  }

  const bool may_have_spawned = spawns && (lead.job().spawned() || spawning_task<Task, Tasks...>);
  const bool ran_dry = claimed.empty() && reason == pause::none && !lead.claims().may_claim;
  const bool exhausted = ran_dry && own_state().paused == pause::none && !may_have_spawned;
  converge_warp();
  if (lane_index() == 0) {
    // The host is likely to be waiting for a batch of one unit, so end it before the bookkeeping.
    const bool ends_batch = exhausted & lead.job().skips_counter & !lead.chained();
    if (ends_batch) end_batch(gpu, lead.job().sequence, {});
    advance(ends_batch ? 0 : count, claimed);
    if (spawns && lead.job().kind == work_kind::children) {
      // Those that do not spawn and are short have a loop of their own.
      note_children(gpu, spawning_task<Task, Tasks...> ? count : 0, static_cast<u32>(nanoseconds()) - checked_at);
    }
    if (reason != pause::none) own_state().paused = reason;
    show_no_unit(gpu);
  }
  return exhausted;
}

}  // namespace warploom::detail
