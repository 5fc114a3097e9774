// The direct path: the loops in which a crew's groups run their units, and the strands of the device's sort.
//
// They are all that is compiled for each task. Whatever is rare makes them return, for `tend_crew` to deal with, so it
// takes no register from the body.
#pragma once

#include <warploom/device/batch/sort.cuh>
#include <warploom/device/block/crew.cuh>
#include <warploom/device/leader/hooks.cuh>
#include <warploom/device/leader/one_unit.cuh>
#include <warploom/device/policy/pacing.hpp>

namespace warploom::detail {

/// Why a loop has returned: for what `share::claim` said, or for one of these. Only `move_on` reaches a whole group.
/// For the others the leader returns alone, and its group waits until it is back.
struct crew_stop {
  enum : u32 {
    pause = share::runs_low + 1,  ///< the last unit failed or has hooks, or a check is due
    move_on,                      ///< plus the queue to go to, or `crew_queues` to leave
  };
};

/// Where a group's slab starts, in bytes from the start of shared memory.
WARPLOOM_FN u32 slab_offset_of(const grid& gpu, u32 leader) { return arena_offset + leader * gpu.part_bytes; }

template <class Unit>
WARPLOOM_FN fetched_unit<Unit> fetch_for_crew(const auto& team, const crew_work& job, u32 at, u32 width) {
  if constexpr (std::is_integral_v<Unit>) {
    if (job.kind == work_kind::indices) {
      return {entry_header::of(at, {team.index_bytes(), 0, static_cast<u16>(width)}), static_cast<Unit>(at)};
    }
  }
  return fetch_entry<Unit>(job.units, at);
}

/// The position of a group's next unit, or why its loop must return. Scalar.
WARPLOOM_FN u32 next_for_group(crew& team, u32 queue) {
  const u32 at = team.claim(queue);
  return at == share::dry ? crew_stop::move_on + team.next_wet_queue(queue + 1) : at;
}

/// Whether the unit that a group has ended calls for more than counting.
WARPLOOM_FN bool needs_hooks(const crew& team, u32 leader) { return status_of(leader).failed() | team.job().has_hooks; }

WARPLOOM_FN bool needs_check(const grid& gpu, const crew& team) {
  return check_is_due(gpu.slice_ns, static_cast<u32>(nanoseconds()), team.checked_at());
}

/// What the leading warp does before its group runs a unit.
WARPLOOM_FN void begin_crew_unit(const grid& gpu, const crew_work& job, const membership& place, entry_header unit) {
  if (place.lane != 0) return;
  status_of(place.leader).set_unit(unit);
  show_unit(gpu, place.leader, job.sequence, unit);
  if (job.has_hooks) own_start_time() = static_cast<u32>(nanoseconds());
}

/// Runs units of one queue, as one of a group of `width` warps. Units of one warp get a copy of the body to themselves,
/// in which the number of threads is a constant. Collective.
template <class Task, bool Wide>
WARPLOOM_FN u32 run_share(const grid& gpu, crew& team, u32 queue, u32 width) {
  const auto place =
      membership::on_direct_path<Wide>(Wide ? uniform(warp_index()) : warp_index(), Wide ? uniform(width) : 1);
  const bool leads = place.leads;
  const u32 slab_offset = slab_offset_of(gpu, place.leader);
  u32& group_claim = exchange_of(place.leader).claim();
  const auto unit_at = [&](const crew_work& job, u32 at) {
    return fetch_for_crew<typename Task::unit>(team, job, at, place.warps);
  };

  for (;;) {
    converge_warp();
    u32 at = 0;
    if (leads) {
      if (place.lane == 0) at = next_for_group(team, queue);
      if (Wide && place.lane == 0) group_claim = at;
      at = warp_or(at);
      if (at >= share::dry && (!Wide || at < crew_stop::move_on)) return at;
      // Every instruction after the barrier is paid by each warp of the group.
      if (Wide && at < share::dry) {
        const crew_work job = team.job();
        begin_crew_unit(gpu, job, place, unit_at(job, at).header);
      }
    }
    if constexpr (Wide) {
      place.sync(cpu::meeting::sync);
      at = group_claim;
      if (at >= share::dry) {
        place.sync(cpu::meeting::sync);  // before the leader's next claim overwrites this one
        return at;
      }
    }

    const crew_work job = team.job();
    const auto next = unit_at(job, at);
    if (!Wide) begin_crew_unit(gpu, job, place, next.header);
    WARPLOOM_EITHER(, cpu::note_leader(place.leader));
    converge_warp();
    // Any earlier, and the dense worker would have to spill.
    const auto task = fetch_arguments<Task, 16>(gpu.slot(job.sequence).batch.payload);
    call_body(gpu, task, next.unit, place, {slab_offset, next.header.bytes()});
    converge_warp();
    WARPLOOM_EITHER(, cpu::forbid_access(shared_base() + slab_offset, leads ? next.header.bytes() : 0));
    // Only after a unit, so that the crew gets on even if a check takes longer than the time until the next.
    if (leads && any_lane(needs_hooks(team, place.leader) | needs_check(gpu, team))) return crew_stop::pause;
  }
}

template <class Task>
WARPLOOM_FN u32 run_crew_units(const grid& gpu, u32 keeper, u32 queue) {
  crew& team = crew_of(keeper);
  const u32 width = team.width(queue);
  if (is_bundled<Task> || width == 1) return run_share<Task, false>(gpu, team, queue, 1);
  return run_share<Task, !is_bundled<Task>>(gpu, team, queue, width);
}

/// Collective.
template <class Task>
WARPLOOM_FN u32 bin_strands(const grid& gpu, u32 keeper) {
  crew& team = crew_of(keeper);
  for (;;) {
    const u32 strand = on_first_lane([&] { return team.claim(0); });
    if (strand >= share::dry) return strand == share::dry ? crew_stop::move_on + crew_queues : strand;
    const binner<Task> batch{gpu, team.job().sequence};
    team.job().kind == work_kind::count ? batch.count(strand) : batch.scatter(strand);
  }
}

}  // namespace warploom::detail
