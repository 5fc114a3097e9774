// The parts of running one unit: fetching it, and readying its memory and its group.
#pragma once

#include <warploom/device/block/mailboxes.cuh>
#include <warploom/device/block/prefetch.cuh>
#include <warploom/device/block/scout_signals.cuh>
#include <warploom/device/leader/body.cuh>
#include <warploom/device/leader/guards.cuh>
#include <warploom/device/leader/spill.cuh>
#include <warploom/device/leader/state.cuh>
#include <warploom/device/policy/widths.hpp>

namespace warploom::detail {

template <class Unit>
struct fetched_unit {
  entry_header header;
  Unit unit;
};

template <class Unit>
WARPLOOM_FN fetched_unit<Unit> fetch_entry(const std::byte* entries, u32 at) {
  const std::byte* place = entries + at * entry_bytes(sizeof(Unit));
  return {fetch<entry_header>(place), fetch_arguments<Unit, 8>(place + sizeof(entry_header))};
}

template <class Task, bool Spawns>
WARPLOOM_FN auto fetch_unit(const grid& gpu, const Task& task, u32 leader, const work& job, u32 at)
    -> fetched_unit<typename Task::unit> {
  using unit = typename Task::unit;
  const auto spawned = [&](const unit& each) -> fetched_unit<unit> {
    const lineage& from = lineage_of(leader);
    return {entry_header::of(from.root, resolve(gpu.limits, padded<Task>(task.needs(each)), from.siblings)), each};
  };
  if constexpr (std::is_integral_v<unit>) {
    if (job.kind == work_kind::indices) return {{job.each.bits | at}, static_cast<unit>(at)};
    if constexpr (Spawns) {
      if (job.kind == work_kind::children) return spawned(static_cast<unit>(at));
    }
  }
  if constexpr (Spawns) {
    if (job.kind == work_kind::last) return spawned(fetch_arguments<unit, 8>(job.units));
  }
  return fetch_entry<unit>(job.units, at);
}

/// Whether spawned work would idle other warps by keeping a grant that is far larger than it needs. Collective.
WARPLOOM_FN bool hoards(const grid& gpu, const assignment& own, entry_header unit) {
  const allowance& room = own.room();
  const bool large = room.slab_bytes * gpu.sizes.block_warps > 4 * gpu.sizes.max_shared_bytes && room.slab_bytes > 0;
  const bool half_empty = large && static_cast<i32>(unit.bytes()) < room.slab_bytes / 2;
  const bool oversized = room.group_warps > unit.warps() || half_empty;
  return own.job().spawned() && oversized && any_lane((block_signals().signals() & scout_signal::starved) != 0);
}

/// Wakes as many of the group as the unit is wide. Collective.
WARPLOOM_FN void call_group(u32 warps) {
  converge_warp();  // they will read what lane 0 has written
  const u32 leader = warp_index();
  const u32 first = first_warp_of(leader, warps);
  const u32 members = own_grant().members.load();
  const u32 rank = count_bits(rotate_down(members, first) & low_bits((lane_index() - first) % most_warps));
  const bool called = has_bit(members & ~bit(leader), lane_index()) && rank < warps;
  if (called) block_mail().send(lane_index(), mail::to_assist(leader, rank));
  on_first_lane([] { block_chime().ring(); });
}

/// Two copies of the body, so that the one for units that fit keeps its ld.shared. Collective, by the group.
template <class Task, class... Tasks>
WARPLOOM_FN void call_placed_body(const grid& gpu, const Task& task, const typename Task::unit& unit,
                                  const membership& place, u32 slab_offset, u32 bytes, bool spills) {
  if (spills) {
    std::byte* const spill = spill_of(gpu, place.leader);
    WARPLOOM_EITHER(__builtin_assume(spill != nullptr), );
    call_body<Task, Tasks...>(gpu, task, unit, place, {0, bytes, spill});
  } else {
    call_body<Task, Tasks...>(gpu, task, unit, place, {slab_offset, bytes});
  }
}

/// That of the unit that this leader is running.
WARPLOOM_FN reserved_memory own_memory(const grid& gpu, u32 slab_offset, u32 bytes, bool spills) {
  return {slab_offset, bytes, spills ? spill_of(gpu, warp_index()) : nullptr};
}

/// What a leader does before a unit that spills or has hooks. Collective.
WARPLOOM_FN void prepare_memory(const grid& gpu, u32 slab_offset, u32 bytes, bool spills) {
  if (spills) on_first_lane([&] { take_spill(gpu); });
  if (lane_index() == 0) own_start_time() = static_cast<u32>(nanoseconds());
  if (gpu.sizes.guard != 0) poison_memory(own_memory(gpu, slab_offset, bytes, spills).at(0), bytes);
}

/// And after it. Collective.
template <class Task>
WARPLOOM_FN void give_up_memory(const grid& gpu, u32 slab_offset, bool spills) {
  if (gpu.sizes.guard != 0) {
    check_memory(own_memory(gpu, slab_offset, own_status().unit().bytes(), spills).template aligned<Task>());
  }
  if (spills && lane_index() == 0) give_back_spill(gpu);
}

}  // namespace warploom::detail
