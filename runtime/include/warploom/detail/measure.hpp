// The typed part of binning on the host: calling a task's `needs` for each unit.
#pragma once

#include <string>

#include <warploom/device/task/traits.hpp>
#include <warploom/host/engine.hpp>

namespace warploom::detail {

inline u32 checked_count(std::size_t count, std::size_t limit = max_units) {
  if (count <= limit) return static_cast<u32>(count);
  throw error{"a batch of " + std::to_string(count) + " units is beyond the limit of " + std::to_string(limit)};
}

template <class Task>
std::size_t byte_limit(const runtime_info& info) {
  return spilling_task<Task> ? info.max_spill_bytes : info.max_shared_bytes;
}

/// `unit_at(index)` gives each unit.
template <class Task, class UnitAt>
struct measurer {
  const engine& owner;
  const Task& task;
  UnitAt unit_at;
  u32 count;
  bool spawns;

  /// Holds copies, which the stores of the needs cannot alias.
  auto demands() const {
    return [own = task, at = unit_at](std::size_t index) -> demand { return padded<Task>(own.needs(at(index))); };
  }

  /// Throws, naming the first unit whose demand is beyond a limit.
  void check(need most) const {
    const std::size_t limit = byte_limit<Task>(owner.info());
    for (std::size_t index = 0; most.bytes > limit && index < count; ++index) {
      check_demand(owner.sizes(), limit, padding_of<Task>, spilling_task<Task>, index, task.needs(unit_at(index)));
    }
  }

  /// `data` is null if each unit is its own index. The result refers to this object.
  host_units units(const void* data) const {
    return {data,
            count,
            spawns,
            [](const void* self, std::size_t first, std::span<rough_need> rough) {
              list_demands(static_cast<const measurer*>(self)->demands(), first, rough);
            },
            [](const void* self, need most) { static_cast<const measurer*>(self)->check(most); },
            this};
  }
};

template <class Unit>
struct array_element {
  const Unit* units;
  const Unit& operator()(std::size_t index) const { return units[index]; }
};

template <class Unit>
struct own_index {
  Unit operator()(std::size_t index) const { return static_cast<Unit>(index); }
};

}  // namespace warploom::detail
