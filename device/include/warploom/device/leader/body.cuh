// Calling a task's body: for one unit, or for each narrow unit of a bundle.
#pragma once

#include <warploom/device/leader/hooks.cuh>
#include <warploom/device/spawn/spawner.cuh>
#include <warploom/device/task/block_code.cuh>
#include <warploom/device/task/bundle.cuh>
#include <warploom/device/task/group.cuh>

namespace warploom::detail {

/// Runs a unit in `memory`, and returns when nothing of it can touch that again. Collective, by its group.
template <class Task, class... Tasks>
WARPLOOM_FN void run_body(const grid& gpu, const Task& task, const typename Task::unit& unit, const membership& place,
                          unit_memory memory) {
  group_state state{memory};
  group threads{gpu, place, state};
  if constexpr (states_alignment<Task>) order_before_async_copies();
  if constexpr (runs_block_code<Task>) enter_block_code(place);
  if constexpr (spawning_task<Task, Tasks...>) {
    spawner<Tasks...> next{gpu, place};
    task(threads, unit, next);
  } else {
    task(threads, unit);
  }
  if (state.memory.is_used()) finish_async_copies();
  if constexpr (runs_block_code<Task>) {
    leave_block_code(place);
  } else {
    place.end_unit();
  }
  if (state.memory.may_hold_barriers()) {
    state.memory.invalidate_barriers(place);
    place.end_unit();
  }
  if (state.logs_failure) log_failure(gpu, shown_sequence(gpu), place.unit(), state.failure_code);
}

/// Tells the host how many units the batch's last bundle lacks, for it to count those that have run. Scalar.
WARPLOOM_FN void show_last_bundle(const grid& gpu, u32 lacking) {
  const u32 sequence = shown_sequence(gpu);
  gpu.host.troubles[sequence & gpu.slot_mask].last_bundle.store(u64{cancel_mark(sequence)} << 32 | lacking);
}

/// The sum of `value` over the narrow units before this lane's. Collective.
template <u32 Lanes>
WARPLOOM_FN u32 sum_before_unit(u32 value, u32 lane) {
  u32 sum = value;
  for (u32 delta = Lanes; delta < warp_size; delta *= 2) {
    const u32 below = shuffle(sum, lane - delta);
    if (lane >= delta) sum += below;
  }
  return sum - value;
}

/// Runs a bundle's units side by side, or in turns if their memory does not fit at once. Collective.
template <class Task>
WARPLOOM_FN void run_bundle(const grid& gpu, const bundled<Task>& all, u32 bundle, u32 warp, reserved_memory memory) {
  constexpr u32 lanes = lanes_of<Task>;
  const bundle_header& bundles = all.bundles;
  const u32 lane = lane_index();
  const u32 first = bundle << bundles.shift;
  const u32 end = first + bit(bundles.shift);
  if (end > bundles.count && !bundles.spawned && lane == 0) show_last_bundle(gpu, end - bundles.count);

  // Lanes without a unit look at the first.
  bool waits = first + lane / lanes < smaller(end, bundles.count);
  const u32 index = waits ? first + lane / lanes : first;
  const typename Task::unit unit = all.unit_at(index);
  const u32 bytes = all.bytes_at(index, unit);
  const auto place = membership::in_bundle(warp, lane, lanes, bundles.spawned ? unit_led_by(warp) : index);
  if (waits && bytes > memory.bytes) {
    waits = false;
    if (status_of(warp).fail_narrow(place.narrow().mask())) {
      log_failure(gpu, shown_sequence(gpu), place.unit(), demand_too_large_code);
    }
  }

  do {
    converge_warp();
    const u32 offset = sum_before_unit<lanes>(waits ? stride_of<Task>(bytes) : 0, lane);
    if (waits && offset + bytes <= memory.bytes) {
      waits = false;
      run_body(gpu, all.task, unit, place, {{memory.offset + offset, bytes}, grain_of<Task>});
    }
    sync_warp(cpu::meeting::unit_end);
  } while (any_lane(waits));
}

/// Runs what a queue takes for one unit, in the memory that was reserved for it. Collective, by its group.
template <class Task, class... Tasks>
WARPLOOM_FN void call_body(const grid& gpu, const Task& task, const typename Task::unit& unit, const membership& place,
                           reserved_memory reserved) {
  if constexpr (is_bundled<Task>) {
    run_bundle(gpu, task, unit, place.warp, reserved.aligned<Task>());
  } else {
    run_body<Task, Tasks...>(gpu, task, unit, place, {reserved.aligned<Task>(), alignment_of<Task>});
  }
}

}  // namespace warploom::detail
