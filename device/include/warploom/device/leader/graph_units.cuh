// The loop in which a warp stands by for a graph, and runs its part of each unit that it is summoned to. Collective.
#pragma once

#include <warploom/device/graph/successors.cuh>
#include <warploom/device/leader/hooks.cuh>
#include <warploom/device/leader/one_unit.cuh>

namespace warploom::detail {

template <class Task>
WARPLOOM_FN graph_work graph_of(u32 warp) {
  return {assignment_of(warp).job(), replay_of(warp), entry_bytes(sizeof(typename Task::unit))};
}

/// What a leader does after a unit that has failed, spilled or has hooks.
template <class Task>
WARPLOOM_FN void after_graph_unit(const grid& gpu, summons told, u32 slab_offset, bool spills, range& links) {
  give_up_memory<Task>(gpu, slab_offset, spills);
  converge_warp();
  if (any_lane(own_status().failed())) links = {};
  on_first_lane([&] {
    const work& job = own_assignment().job();
    const u32 span = count_bits(told.span);
    const u32 part = gpu.part_bytes / page_bytes;
    const u32 pages = span == gpu.sizes.block_warps ? gpu.sizes.arena_pages : span * part;
    after_unit(gpu, {job.sequence, slab::of(told.leader() * part, pages), job.type, true});
  });
}

template <class Task>
WARPLOOM_FN void run_graph_unit(const grid& gpu, const Task& task, u32 warp, summons told) {
  const graph_work graph = graph_of<Task>(warp);
  const auto next = fetch_entry<typename Task::unit>(graph.entry(told.unit()) + sizeof(range), 0);
  range links = fetch<range>(graph.entry(told.unit()));

  const u32 leader = told.leader();
  const u32 barrier = leader / 2 + first_barrier(gpu.sizes);
  const membership place{leader,  warp,         warp - leader,  next.header.warps(),
                         barrier, lane_index(), warp == leader, false};
  const u32 slab_offset = arena_offset + leader * gpu.part_bytes + gpu.sizes.guard;
  const u32 bytes = next.header.bytes();
  const bool spills = spilling_task<Task> && bytes > gpu.sizes.max_shared_bytes;
  // Any warp may be the first to fault, and name the unit.
  if (place.lane == 0) status_of(leader).set_unit(next.header);
  link successor{};
  if (place.leads) {
    successor = graph.link_of_lane(links);  // it arrives while the body runs
    if (place.lane == 0) {
      assignment_of(warp).keep(links);
      own_start_time() = static_cast<u32>(nanoseconds());
      show_unit(gpu, warp, graph.job.sequence, next.header);
    }
  }
  WARPLOOM_EITHER(, cpu::note_leader(leader));
  if (graph.job.has_hooks | spills) {
    if (place.leads) prepare_memory(gpu, slab_offset, bytes, spills);
    place.sync(cpu::meeting::sync);
  }
  converge_warp();
  call_placed_body(gpu, task, next.unit, place, slab_offset, bytes, spills);
  converge_warp();
  if (!place.leads) return;

  WARPLOOM_EITHER(, cpu::forbid_access(shared_base() + slab_offset, spills ? 0 : bytes));
  const graph_work ended = graph_of<Task>(warp);  // again, so that it takes no registers from the body
  links = assignment_of(warp).claimed();
  if (any_lane(status_of(warp).failed() | ended.job.has_hooks | spills)) {
    after_graph_unit<Task>(gpu, told, slab_offset, spills, links);
    if (links.empty()) successor = {};
  }
  ended_unit{gpu, ended, told, own_start_time()}.pass_on(links, successor, [&] {
    if (place.lane != 0) return;
    count_progress(gpu.slot(ended.job.sequence), 1);
    activity_of(gpu, warp).started.store(0);
  });
}

template <class Task>
WARPLOOM_FN void stand_by(const grid& gpu) {
  const u32 warp = uniform(warp_index());
  const auto task = fetch_arguments<Task, 16>(own_assignment().job().task);
  for (summons told{}; !(told = await_summons(warp)).has(summons::dismissal);) run_graph_unit(gpu, task, warp, told);
}

}  // namespace warploom::detail
