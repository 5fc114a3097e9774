// Running the units in a leader's hand. This is the only part of the worker that calls a task's body.
#pragma once

#include <warploom/device/guards.cuh>
#include <warploom/device/spawner.cuh>

namespace warploom::detail {

template <class Unit>
struct fetched_unit {
  entry_header header;
  Unit unit;
};

template <class Task, bool Spawns>
WARPLOOM_FN fetched_unit<typename Task::unit> fetch_unit(const grid& g, const Task& task, const work& job, u32 at) {
  using unit = typename Task::unit;
  const auto spawned = [&](const unit& each) -> fetched_unit<unit> {
    return {entry_header::of(job.common.index(), resolve(g.sizes, task.needs(each), job.common.bytes())), each};
  };
  if constexpr (std::is_integral_v<unit>) {
    if (job.kind == work_kind::indices) return {{job.common.bits | at}, static_cast<unit>(at)};
    if constexpr (Spawns) {
      if (job.kind == work_kind::children) return spawned(static_cast<unit>(at));
    }
  }
  if constexpr (Spawns) {
    if (job.kind == work_kind::last) return spawned(fetch<unit, 8>(job.units));
  }
  const std::byte* place = job.units + at * entry_bytes(sizeof(unit));
  return {fetch<entry_header>(place), fetch<unit, 8>(place + sizeof(entry_header))};
}

/// Whether the block would gain if this leader held less before it runs a unit. Scalar.
WARPLOOM_FN pause holds_too_much(const grid& g, const seat& self, entry_header unit) {
  const bool starved = (block().moods.load() & mood::starved) != 0;
  const auto bytes = static_cast<i32>(unit.bytes());
  if (starved && self.job.spawned()) {
    const bool large = self.slab_bytes * g.sizes.block_warps > 4 * g.sizes.max_shared_bytes;
    if (self.team_size > unit.warps() || (large && bytes <= self.shrink_bytes / 2)) return pause::misfit;
  }
  const bool shrink = starved && self.job.sorted && bytes <= self.shrink_bytes;
  return shrink || has_bit(block().slide.load(), warp_index()) ? pause::refit : pause::none;
}

/// Checks a unit against the grant and the clock, and notes that it starts. Scalar.
template <bool MaySpill>
WARPLOOM_FN bool admit(const grid& g, seat& self, entry_header unit, bool first) {
  const auto now = nanoseconds();
  if (!first && static_cast<u32>(now) - self.started_at > g.slice_ns) return false;
  self.unit = unit;
  const bool spills = MaySpill && unit.bytes() > g.sizes.max_shared_bytes && unit.bytes() <= g.pool.max_spill_bytes;
  const u32 bytes = spills ? g.sizes.max_shared_bytes : unit.bytes();
  if (static_cast<i32>(bytes) > self.slab_bytes || unit.warps() > self.team_size) {
    self.paused = bytes > g.sizes.max_shared_bytes ? pause::refused : pause::misfit;
    return false;
  }
  if (first) {
    self.paused = self.paused == pause::refitted ? pause::none : holds_too_much(g, self, unit);
    if (self.paused != pause::none) return false;
    self.started_at = static_cast<u32>(now);
  }
  if (spills) take_spill(g, self);
  activity& doing = g.activities[grid_warp_index(g)];
  doing.unit.store(u64{self.job.sequence} << 32 | unit.index());
  doing.started.store(now);
  return true;
}

/// Wakes as many of the team as the unit is wide. Collective.
WARPLOOM_FN void call_team(u32 warps) {
  const u32 others = own_grant().team.load() & ~bit(warp_index());
  const u32 rank = rank_in(others) + 1;
  release_fence<scope::block>();
  if (has_bit(others, lane_index()) && rank < warps) {
    block().mailboxes[lane_index()].store(mail::to_assist(warp_index(), rank).bits);
  }
}

template <class Task, class... Tasks>
WARPLOOM_FN void call_body(const grid& g, const Task& task, const typename Task::unit& unit, membership place,
                           u32 bytes, std::byte* spill) {
  group threads{g, place, bytes, spill};
  if constexpr (spawning_task<Task, Tasks...>) {
    spawner<Tasks...> next{g, threads};
    task(threads, unit, next);
  } else {
    task(threads, unit);
  }
}

/// A leader runs units from its range until that ends, its slice is up, or one does not fit. An assistant runs one.
template <class Task, class... Tasks>
WARPLOOM_FN void run_units(const grid& g, u32 leader, u32 rank) {
  constexpr bool spawns = (spawning_task<Tasks, Tasks...> || ...);
  constexpr std::size_t stride = entry_bytes(sizeof(typename Task::unit));
  seat& lead = block().seats[leader];
  const bool leads = rank == 0;
  const auto task = fetch<Task, 16>(lead.job.task);

  if (leads && lead.job.kind == work_kind::entries) {
    const u32 bytes = (lead.end - lead.begin) * stride;
    WARPLOOM_KEEP_ROLLED
    for (u32 at = (lane_index() + 1) * 32; at < bytes; at += 1024) prefetch(lead.job.units + lead.begin * stride + at);
  }

  for (u32 at = lead.begin, first = at;;) {
    const auto next = fetch_unit<Task, spawns>(g, task, lead.job, at);
    const entry_header header = next.header;
    const auto start = [&] {
      if (at != first) advance(lead, 1);
      return admit<spilling_task<Task>>(g, lead, header, at == first);
    };
    if (leads && !on_first_lane(start)) break;

    const membership place{leader, rank, header.warps()};
    const bool spills = spilling_task<Task> && header.bytes() > g.sizes.max_shared_bytes;
    const auto memory = [&] { return spills ? spill_of(g, lead) : shared_base() + lead.slab_offset; };
    if (leads && g.sizes.guard != 0) poison_memory(memory(), header.bytes());
    if (leads && place.warps != 1) call_team(place.warps);

    // Two copies of the body, so that the one for units that fit keeps its ld.shared.
    if (spills) {
      std::byte* const spill = spill_of(g, lead);
      WARPLOOM_EITHER(__builtin_assume(spill != nullptr), );
      call_body<Task, Tasks...>(g, task, next.unit, place, header.bytes(), spill);
    } else {
      call_body<Task, Tasks...>(g, task, next.unit, place, header.bytes(), nullptr);
    }
    place.sync(cpu::meeting::unit_end);
    if (!leads) return;

    if (g.sizes.guard != 0) check_guards(memory(), lead.unit.bytes());
    WARPLOOM_EITHER(, cpu::forbid_access(memory() - g.sizes.guard, header.bytes() + 2 * g.sizes.guard));
    const bool attend = lead.failure.load() != 0 || lead.job.careful;
    if (++at == lead.end || attend || spills || spawning_task<Task, Tasks...>) {
      on_first_lane([&] {
        if (spills) give_back_spill(g, lead);
        advance(lead, 1);
        lead.paused = attend ? pause::attend : pause::none;
      });
      break;
    }
  }
  if (lane_index() == 0) g.activities[grid_warp_index(g)].started.store(0);
}

}  // namespace warploom::detail
