// The typed part of binning on the host: calling a task's `needs` for each unit.
#pragma once

#include <string>

#include <warploom/device/task_traits.hpp>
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

  /// Throws, naming the first unit whose demand is beyond a limit.
  template <class Keep>
  survey measure(Keep keep) const {
    // Copies, which the stores in `keep` cannot alias.
    const auto demand_of = [own = task, at = unit_at](std::size_t index) -> demand { return own.needs(at(index)); };
    const survey found = take_survey(owner.sizes(), count, demand_of, keep);
    const std::size_t limit = byte_limit<Task>(owner.info());
    for (std::size_t index = 0; found.most.bytes > limit && index < count; ++index) {
      check_demand(owner.sizes(), limit, spilling_task<Task>, index, demand_of(index));
    }
    return found;
  }

  /// `data` is null if each unit is its own index. The result refers to this object.
  host_units units(const void* data) const {
    const auto fill = [](const void* self, need* needs) {
      return static_cast<const measurer*>(self)->measure(
          [needs](std::size_t index, need each) { needs[index] = each; });
    };
    return {data, count, fill, this};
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
