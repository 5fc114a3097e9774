// Work that makes work: the third parameter of a task's body.
#pragma once

#include <warploom/device/spawn/each.cuh>
#include <warploom/device/task/bundle.cuh>

namespace warploom::detail {

/// Makes room on the stack and takes a node, or fails the unit. Scalar, from within a unit.
WARPLOOM_FN u32 begin_spawn(const grid& gpu) {
  own_assignment().use_counter();
  if (own_status().failed_with(spawn_capacity_code)) return node::none;
  const node_set taken = make_room_on_stack(gpu, 1 + places_beside_a_spawn) ? allocate_nodes(gpu, 1) : node_set{};
  if (taken.mask == 0) {
    own_status().fail(spawn_capacity_code);
    return node::none;
  }
  stack_siblings(gpu);
  return taken.word * 32 + lowest_bit(taken.mask);
}

WARPLOOM_FN void end_spawn(const grid& gpu, u32 index, u32 children, u8 child_type, u8 last_type) {
  describe_node(node_at(gpu, index), warp_index(), children, child_type, last_type);
  own_unreported().add_spawns(1);
  own_stack().push(gpu, item::of(children != 0 ? item::children : item::last, index, {0, larger(children, 1U)}));
}

/// Each call is collective: all threads of the group make it, with the same arguments. It synchronises the group, so
/// the new units see what it has written so far. It never waits for other units.
template <class... Tasks>
class spawner {
 public:
  WARPLOOM_FN spawner(const grid& gpu, const membership& parent) : grid_{gpu}, parent_{parent} {}

  /// Adds one unit.
  template <class Task>
  WARPLOOM_FN void spawn(const Task& task, const typename Task::unit& unit) {
    add(0, node::no_type, last_type_of<Task>(), [&](node& spawned) { put_last(spawned, task, unit); });
  }

  /// Adds a unit for each thread that has `wanted`. Those two arguments are each thread's own.
  template <class Task>
  WARPLOOM_FN void spawn_each(bool wanted, const Task& task, const typename Task::unit& unit) {
    parent_.sync(cpu::meeting::sync);
    spawn_for_threads(grid_, parent_, wanted, last_type_of<Task>(),
                      [&](node& spawned) { put_last(spawned, task, unit); });
  }

  /// Adds the units 0 to `count` - 1. If the unit type cannot hold them all, it adds none and fails this unit.
  template <class Task>
  WARPLOOM_FN void spawn_n(const Task& task, any_number<std::size_t> count) {
    add_children(task, count, node::no_type, [](node&) {});
  }

  /// Adds the units 0 to `count` - 1, and a continuation that runs after them and all that they spawn.
  template <class Task, class Then>
  WARPLOOM_FN void spawn_n(const Task& task, any_number<std::size_t> count, const Then& then,
                           const typename Then::unit& unit) {
    add_children(task, count, last_type_of<Then>(), [&](node& spawned) { put_last(spawned, then, unit); });
  }

 private:
  static constexpr u32 too_many = ~0U;

  template <class Task>
  WARPLOOM_FN static constexpr u8 type_of() {
    static_assert(listed_in<scheduled<Task>, Tasks...>, "warploom: a spawned task must be listed in runtime<...>");
    static_assert(std::is_trivially_destructible_v<Task>, "warploom: a portable task with a lambda cannot be spawned");
    return index_of<scheduled<Task>, Tasks...>();
  }

  template <class Task>
  WARPLOOM_FN static constexpr u8 last_type_of() {
    static_assert(!narrow_task<Task>, "warploom: a task with threads can be spawned only as the children of spawn_n");
    return type_of<Task>();
  }

  template <class Task, class Fill>
  WARPLOOM_FN void add_children(const Task& task, std::size_t count, u8 last_type, Fill fill_last) {
    static_assert(std::is_integral_v<typename Task::unit>, "warploom: spawn_n needs a task whose unit is an integer");
    u32 children = static_cast<u32>(count);
    bundle_header bundles{};
    if constexpr (narrow_task<Task>) {
      bundles = plan_bundles<Task>(grid_.limits, children);
      bundles.spawned = true;
      children = bundles_for(children, bundles.shift);
    }
    if (count > most_indices<typename Task::unit>) children = too_many;
    add(children, type_of<Task>(), last_type, [&](node& spawned) {
      if constexpr (narrow_task<Task>) {
        put<16>(child_task_of(spawned), bundled<Task>{{}, bundles, task});
      } else {
        put<16>(child_task_of(spawned), task);
      }
      fill_last(spawned);
    });
  }

  template <class Task>
  WARPLOOM_FN void put_last(node& spawned, const Task& task, const typename Task::unit& unit) const {
    put<16>(last_task_of(grid_, spawned), task);
    put<8>(last_unit_of(grid_, spawned), unit);
  }

  template <class Fill>
  WARPLOOM_FN void add(u32 children, u8 child_type, u8 last_type, Fill fill) {
    if (parent_.leads && parent_.lane == 0 && (children != 0 || last_type != node::no_type)) {
      if (children == too_many) {
        own_status().fail(demand_too_large_code);
      } else if (const u32 index = begin_spawn(grid_); index != node::none) {
        fill(node_at(grid_, index));
        end_spawn(grid_, index, children, child_type, last_type);
      }
    }
    // Nobody can take the new work before the next spawn, so the leader need not wait for the group to make it.
    parent_.sync(cpu::meeting::sync);
  }

  const grid& grid_;
  const membership& parent_;
};

}  // namespace warploom::detail
