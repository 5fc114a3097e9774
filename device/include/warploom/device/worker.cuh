// The worker: what every warp of the resident kernel runs, on the GPU and on the CPU back end.
#pragma once

#include <optional>

#include <warploom/device/leader/children.cuh>
#include <warploom/device/leader/crew_steps.cuh>
#include <warploom/device/leader/graph_units.cuh>
#include <warploom/device/leader/piece_units.cuh>
#include <warploom/device/leader/steps.cuh>
#include <warploom/device/relay/relay.cuh>
#include <warploom/device/scout/scout.cuh>

namespace warploom::detail {

template <class... Tasks>
constexpr u32 widest_unit() {
  u32 warps = most_warps;
  ((warps = smaller(warps, max_warps_of<Tasks>())), ...);
  return warps;
}

template <class... Tasks>
inline constexpr u32 block_threads = block_warps_for(widest_unit<Tasks...>()) * warp_size;

/// Clears the block's state, and says what this warp does first. The first block to arrive, whichever that is, gets the
/// relay. A launch that cannot run what an earlier one has left in flight leaves that to the next.
template <bool Spawns>
WARPLOOM_FN step start_block(const grid& gpu) {
  const u32 thread = warp_index() * warp_size + lane_index();
  // Only the relay needs most of these, but loading them before it is known saves it two trips to memory.
  const u32 next_sequence = thread == 0 ? gpu.control->relay.next_sequence.load() : 0;
  const u32 cancel_epoch = thread == 0 ? gpu.control->relay.cancel_epoch.load() : 0;
  const bool backlog = thread == 0 && gpu.control->relay.backlog.left.load() != 0;
  const u32 earlier = thread == 0 ? arrive(gpu) : 1;
  const u32 bell = thread < warp_size ? gpu.first_bell[thread] : 0;
  WARPLOOM_KEEP_ROLLED
  for (u32 at = thread * 16; at < arena_offset; at += gpu.sizes.block_warps * warp_size * 16) {
    put<16>(shared_base() + at, record_piece{});
  }
  sync_group(0, gpu.sizes.block_warps, cpu::meeting::sync);
  if (thread < warp_size && shuffle(earlier, 0) == 0) keep_first_bell(thread, bell);
  const bool passes = backlog && gpu.takes_over == 0;
  if (thread == 0) block_chime().set_up();
  if (Spawns && thread == 0) block_arena().require_lock();
  if (thread == 0) scout_memory().arrival = static_cast<u16>(earlier);
  if (passes) {
    block_signals().stop_block();
    depart(gpu);
  } else if (earlier == 0) {
    appoint_relay(gpu, next_sequence, cancel_epoch, backlog);
  }
  sync_group(0, gpu.sizes.block_warps, cpu::meeting::sync);
  converge_warp();
  if (any_lane(gpu.sizes.guard != 0 && thread == 0)) forbid_block_barrier();
  return any_lane(earlier == 0 && !passes) ? step::relay : step::undecided;
}

template <class Task, class... Tasks>
WARPLOOM_FN u32 run_crew_task(const grid& gpu, order next) {
  // The host must not so much as instantiate a body that only the device can call.
  if constexpr (WARPLOOM_EITHER(true, portable_task<Task>)) {
    if constexpr (!spawning_task<Task, Tasks...>) {
      if (!crew_of(next.warp).bins()) return run_crew_units<Task>(gpu, next.warp, next.place);
    }
    return bin_strands<Task>(gpu, next.warp);
  } else {
    stop_with_fault(gpu, 0, fault_kind::not_portable);
  }
}

template <class... Tasks>
WARPLOOM_FN order work_in_crew(const grid& gpu, order next) {
  const u32 type = sizeof...(Tasks) == 1 ? 0 : crew_of(next.warp).job().type;
  u32 stop = 0;
  static_cast<void>(
      ((type == index_of<Tasks, Tasks...>() && (stop = run_crew_task<Tasks, Tasks...>(gpu, next))) || ...));
  return tend_crew(gpu, next, stop);
}

template <class Task, class... Tasks>
WARPLOOM_FN bool run_piece_task(const grid& gpu) {
  if constexpr (WARPLOOM_EITHER(true, portable_task<Task>) && !spawning_task<Task, Tasks...>) {
    run_piece<Task>(gpu,
                    [&] { return fetch_arguments<Task, 16>(gpu.slot(block_piece().job().sequence).batch.payload); });
  }
  return true;
}

template <class... Tasks>
WARPLOOM_FN void work_in_piece(const grid& gpu) {
  sync_block(gpu);
  const u32 type = sizeof...(Tasks) == 1 ? 0 : block_piece().job().type;
  if (any_lane(block_piece().verdict() == piece_verdict::run)) {
    static_cast<void>(((type == index_of<Tasks, Tasks...>() && run_piece_task<Tasks, Tasks...>(gpu)) || ...));
  }
  on_first_lane([&] { leave_piece(gpu); });
}

template <class Task, class... Tasks>
WARPLOOM_FN bool run_placed_task(const grid& gpu, u32 leader, order next) {
  if constexpr (WARPLOOM_EITHER(true, portable_task<Task>)) {
    constexpr bool may_be_leaf = (spawning_task<Tasks, Tasks...> || ...) && !spawning_task<Task, Tasks...>;
    if constexpr (may_be_leaf && std::is_integral_v<typename Task::unit>) {
      if (next.action == step::run && run_children<Task>(gpu)) return false;
    }
    return run_units<Task, Tasks...>(gpu, leader, next.action == step::run, next.place);
  } else {
    stop_with_fault(gpu, 0, fault_kind::not_portable);
  }
}

/// Returns whether a leader has nothing left to find.
template <class... Tasks>
WARPLOOM_FN bool work_as_placed(const grid& gpu, order next) {
  const u32 leader = next.action == step::run ? warp_index() : next.warp;
  WARPLOOM_EITHER(, cpu::note_leader(leader));
  const u32 type = sizeof...(Tasks) == 1 ? 0 : assignment_of(leader).job().type;
  return ((type == index_of<Tasks, Tasks...>() && run_placed_task<Tasks, Tasks...>(gpu, leader, next)) || ...);
}

template <class Task, class... Tasks>
WARPLOOM_FN bool run_graph_task(const grid& gpu) {
  if constexpr (WARPLOOM_EITHER(true, portable_task<Task>) && !spawning_task<Task, Tasks...>) stand_by<Task>(gpu);
  return true;
}

template <class... Tasks>
WARPLOOM_FN void work_in_graph(const grid& gpu) {
  const u32 type = sizeof...(Tasks) == 1 ? 0 : own_assignment().job().type;
  static_cast<void>(((type == index_of<Tasks, Tasks...>() && run_graph_task<Tasks, Tasks...>(gpu)) || ...));
  on_first_lane([] { block_arena().release(); });
}

/// Without `Places`, the worker has only crews.
///
/// The order of the steps decides how ptxas lays them out, and which copies of a body it unrolls furthest: the first.
/// So pieces, which are short, come last. Spawning units go through `next_order` one by one, and so lie next to that.
template <bool Places, bool Graphs, class... Tasks>
WARPLOOM_FN void work_until_parked(const grid& gpu) {
  constexpr bool spawns = Places && (spawning_task<Tasks, Tasks...> || ...);
  constexpr bool deals = Places && !(spawning_task<Tasks, Tasks...> && ...);
  order next{start_block<spawns>(gpu)};
  expect_block_code<Tasks...>(gpu);
  for (;;) {
    bool exhausted = false;
    if constexpr (Graphs) {
      if (next.action == step::graph) work_in_graph<Tasks...>(gpu);
    }
    if (next.action == step::crew) {
      next = work_in_crew<Tasks...>(gpu, next);
      if (next.action != step::undecided) continue;
    } else if (next.action == step::scout) {
      if (serve_as_scout<Places, spawns, deals, Graphs>(gpu)) next = {step::piece};
    } else if (next.action == step::relay) {
      relay<Places, spawns, deals, Graphs>{gpu}.serve();
    } else if (next.action == step::stop) {
      return;
    } else if constexpr (spawns) {
      if (next.action == step::share) share_backlog(gpu);
      if (next.action == step::lend) {
        lend_children(gpu);
        next = {step::run};
      }
    } else if constexpr (Places) {
      if (next.is_placed()) exhausted = work_as_placed<Tasks...>(gpu, next);
    }
    if constexpr (spawns) {
      if (next.is_placed()) exhausted = work_as_placed<Tasks...>(gpu, next);
    }
    if constexpr (deals) {
      if (next.action == step::piece) work_in_piece<Tasks...>(gpu);
    }
    next = on_first_lane([&] {
      mail message{};
      return Places ? next_order<spawns, Graphs>(gpu, next.action == step::run, exhausted)
                    : wait_idle<false, false>(message);
    });
  }
}

/// Runs any batch without edges, with one block an SM.
template <class... Tasks>
__global__ void __launch_bounds__(block_threads<Tasks...>, 1) worker(const __grid_constant__ grid gpu) {
  work_until_parked<true, false, Tasks...>(gpu);
}

/// The same, and graphs as well. Only a program that makes a plan with edges compiles it.
template <class... Tasks>
__global__ void __launch_bounds__(block_threads<Tasks...>, 1) graph_worker(const __grid_constant__ grid gpu) {
  work_until_parked<true, true, Tasks...>(gpu);
}

/// Two blocks an SM, and so half the registers. It gets only direct batches, of tasks that `gauge` shows to be light.
template <class... Tasks>
__global__ void __launch_bounds__(block_threads<Tasks...>, 2) dense_worker(const __grid_constant__ grid gpu) {
  work_until_parked<false, false, Tasks...>(gpu);
}

/// Never launched. Its local memory shows whether the task's body fits the dense worker's registers. That worker
/// cannot tell, since it holds the other tasks and the relay as well.
template <class Task>
__global__ void __launch_bounds__(most_warps* warp_size, 2) gauge(const __grid_constant__ grid gpu, order next) {
  expect_block_code<Task>(gpu);
  own_exchange().claim() = run_crew_units<Task>(gpu, next.warp, next.place);
}

/// What each lane of the CPU back end runs.
template <class... Tasks>
void cpu_worker(const grid& gpu) {
  gpu.dense != 0 ? work_until_parked<false, false, Tasks...>(gpu) : work_until_parked<true, false, Tasks...>(gpu);
}

template <class... Tasks>
void cpu_graph_worker(const grid& gpu) {
  work_until_parked<true, true, Tasks...>(gpu);
}

inline void report_divergence(const grid& gpu, u32 leader, std::optional<u32> narrow_unit) {
  stop_with_fault(gpu, narrow_unit.value_or(unit_led_by(leader)), fault_kind::divergence);
}

}  // namespace warploom::detail
