// What the runtime asks of a task type, and what it reads off one.
#pragma once

#include <concepts>
#include <limits>
#include <type_traits>

#include <warploom/device/layout/record.hpp>
#include <warploom/device/policy/bundles.hpp>

namespace warploom {
class group;
}

namespace warploom::detail {

// These are functions because nvcc does not count a concept's read as a use, and warns of an unused member.
template <class Task>
constexpr bool is_portable() {
  if constexpr (requires { Task::portable; }) {
    return Task::portable;
  } else {
    return false;
  }
}

template <class Task>
constexpr bool asks_to_spill() {
  if constexpr (requires { Task::may_spill; }) {
    return Task::may_spill;
  } else {
    return false;
  }
}

template <class Task>
inline constexpr bool portable_task = is_portable<Task>();

template <class Task>
inline constexpr bool spilling_task = asks_to_spill<Task>();

template <class Task>
constexpr u32 max_warps_of() {
  if constexpr (requires { Task::max_warps; }) {
    return Task::max_warps;
  } else {
    return most_warps;
  }
}

/// How many units `submit_n` and `spawn_n` can number with this type.
template <class Unit>
inline constexpr std::size_t most_indices = 0;

template <std::integral Unit>
inline constexpr std::size_t most_indices<Unit> = smaller<u64>(std::numeric_limits<Unit>::max(), max_units - 1) + 1;

template <class... Tasks>
class spawner;

template <class Task, class... Tasks>
concept spawning_task =
    requires(const Task task, group& g, typename Task::unit unit, spawner<Tasks...>& next) { task(g, unit, next); };

template <class Task, class... Tasks>
concept listed_in = (std::is_same_v<Task, Tasks> || ...);

template <class Task, class... Tasks>
WARPLOOM_FN constexpr u8 index_of() {
  u8 index = 0;
  bool found = false;
  ((found = found || std::is_same_v<Task, Tasks>, index += found ? 0 : 1), ...);
  return index;
}

/// <warploom/block.cuh> makes this true for the tasks of its file.
template <class Task, class = void>
inline constexpr bool runs_block_code = false;

template <class Task, class... Tasks>
constexpr bool check_narrow_task() {
  constexpr bool wrong = sizeof(Task) == 0;
  if constexpr (lanes_of<Task> == 0 || !is_power_of_two(lanes_of<Task>)) {
    static_assert(wrong, "warploom: a task's threads must be 1, 2, 4, 8 or 16; for whole warps, set demand::warps");
  } else if constexpr (spawning_task<Task, Tasks...>) {
    static_assert(wrong, "warploom: a task with threads cannot spawn; a wider task can spawn it, with spawn_n");
  } else if constexpr (spilling_task<Task>) {
    static_assert(wrong, "warploom: a task with threads cannot have may_spill; give large units a wider task");
  } else if constexpr (runs_block_code<Task>) {
    static_assert(wrong, "warploom: a task with threads cannot run in a file that includes <warploom/block.cuh>");
  } else {
    return true;
  }
  return false;
}

/// Says, in one error, the first thing that is wrong with a task.
template <class Task, class... Tasks>
constexpr bool check_task() {
  constexpr bool wrong = sizeof(Task) == 0;  // false, but only once instantiated
  if constexpr (!requires { typename Task::unit; }) {
    static_assert(wrong, "warploom: a task needs a member type unit");
  } else if constexpr (!WARPLOOM_EITHER(copies_as_bytes<Task>, true) || !copies_as_bytes<typename Task::unit>) {
    // Only the device can tell of a task, since on the host an extended lambda has a destructor.
    static_assert(wrong, "warploom: a task and its unit must be trivially copyable; hold pointers, not containers");
  } else if constexpr (sizeof(Task) > largest_task || alignof(Task) > 16) {
    static_assert(
        wrong, "warploom: a task may have at most 256 bytes, aligned to 16; point to the rest, such as a tensor map");
  } else if constexpr (sizeof(typename Task::unit) > largest_unit) {
    static_assert(wrong, "warploom: a unit may have at most 128 bytes; point to the rest");
  } else if constexpr (!requires(const Task task, typename Task::unit unit) {
                         { task.needs(unit) } -> std::convertible_to<demand>;
                       }) {
    static_assert(wrong, "warploom: a task needs __host__ __device__ warploom::demand needs(unit) const");
  } else if constexpr (!spawning_task<Task, Tasks...> &&
                       !requires(const Task task, group& g, typename Task::unit unit) { task(g, unit); }) {
    static_assert(wrong, "warploom: a task needs void operator()(warploom::group&, unit) const");
  } else if constexpr (max_warps_of<Task>() < 1 || max_warps_of<Task>() > most_warps) {
    static_assert(wrong, "warploom: a task's max_warps must be from 1 to 32");
  } else if constexpr (stated_alignment<Task>() - 1 >= largest_alignment ||
                       !is_power_of_two(stated_alignment<Task>())) {
    static_assert(wrong, "warploom: a task's alignment must be a power of two, up to 1024");
  } else if constexpr (narrow_task<Task>) {
    return check_narrow_task<Task, Tasks...>();
  } else {
    return true;
  }
  return false;
}

}  // namespace warploom::detail
