// `spawn_each`: every warp of a group fills in nodes for its own lanes, and the leader puts them all on its stack.
#pragma once

#include <warploom/device/spawn/sharing.cuh>
#include <warploom/device/task/membership.cuh>

namespace warploom::detail {

/// Stacks a unit for each of these nodes, or frees them and fails this warp's unit. Collective, by the leader.
WARPLOOM_FN void stack_nodes(const grid& gpu, node_set nodes) {
  const u32 count = count_bits(nodes.mask);
  while (any_lane(own_stack().size() + count + places_beside_a_spawn > stack_depth)) {
    const bool has_room = on_first_lane([&] {
      if (ready_queue_has_room(gpu)) return report_through_joins(gpu), true;
      own_status().fail(spawn_capacity_code);
      free_nodes(gpu, nodes);
      return false;
    });
    if (!has_room) return;
    share_backlog(gpu);
  }
  on_first_lane([&] {
    own_assignment().use_counter();
    stack_siblings(gpu);
    own_unreported().add_spawns(count);
  });
  own_stack().push_each(gpu, nodes.mask, item::of(item::last, nodes.word * 32 + lane_index(), {0, 1}));
}

/// Calls `fill(node&)` on each thread that wants a child. Collective, by the group, which has just met.
template <class Fill>
WARPLOOM_FN void spawn_for_threads(const grid& gpu, const membership& parent, bool wanted, u8 type, Fill fill) {
  unit_status& status = status_of(parent.leader);
  u32 lanes = ballot(wanted);
  // A round gives each warp nodes from one word of the map, which is usually all that it wants.
  for (bool more = parent.warps != 1 || lanes != 0; more; parent.sync(cpu::meeting::sync)) {
    node_set nodes{};
    if (lanes != 0) {
      nodes = on_first_lane([&] {
        const node_set taken =
            status.failed_with(spawn_capacity_code) ? node_set{} : allocate_nodes(gpu, count_bits(lanes));
        if (taken.mask == 0) status.fail(spawn_capacity_code);
        return taken;
      });
      const u32 served = first_bits(lanes, count_bits(nodes.mask));
      if (has_bit(served, lane_index())) {
        node& spawned = node_at(gpu, nodes.word * 32 + nth_bit(nodes.mask, rank_in(served)));
        fill(spawned);
        describe_node(spawned, parent.leader, 0, node::no_type, type);
      }
      lanes = nodes.mask != 0 ? lanes & ~served : 0;
    }
    if (lane_index() == 0) own_exchange() = {{nodes.word * 2 + (lanes != 0 ? 1 : 0), nodes.mask}};
    parent.sync(cpu::meeting::sync);

    // Lane i stands for the warp of rank i.
    const exchange told = lane_index() < parent.warps ? exchange_of(parent.warp_at(lane_index())) : exchange{};
    more = any_lane(told.words[0] % 2 != 0);
    for (u32 ranks = ballot(parent.leads && told.words[1] != 0); ranks != 0; ranks &= ranks - 1) {
      stack_nodes(gpu, shuffle(node_set{told.words[0] / 2, told.words[1]}, lowest_bit(ranks)));
    }
  }
}

}  // namespace warploom::detail
