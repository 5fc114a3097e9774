// How spawned work is taken up, and how it reports to the node that it came from. All scalar.
#pragma once

#include <warploom/device/batch/unreported.cuh>
#include <warploom/device/block/assignment.cuh>
#include <warploom/device/block/faults.cuh>
#include <warploom/device/block/prefetch.cuh>
#include <warploom/device/spawn/nodes.cuh>

namespace warploom::detail {

/// Where a leader's work comes from, while that work is spawned.
struct alignas(16) lineage {
  u32 source;    ///< its node
  u32 join;      ///< the node to report to, or `node::none` for the batch
  u32 root;      ///< the submitted unit that it descends from
  u32 siblings;  ///< how many units `auto_warps` is to reckon with
};

WARPLOOM_FN lineage& lineage_of(u32 leader) { return warp_map::lineage::as<lineage>(shared_base(), leader); }

/// The node that a leader's work reports to, or `node::none` for the batch.
WARPLOOM_FN u32 join_of(u32 leader) {
  return assignment_of(leader).job().spawned() ? lineage_of(leader).join : node::none;
}

WARPLOOM_FN u32 own_join() { return join_of(warp_index()); }

/// Says that a new node comes from the unit that this leader is running.
WARPLOOM_FN void describe_node(node& spawned, u32 leader, u32 children, u8 child_type, u8 last_type) {
  spawned.pending.store(children);
  put<8>(&spawned.from, node::origin{.parent = join_of(leader),
                                     .sequence = assignment_of(leader).job().sequence,
                                     .root = status_of(leader).unit().index(),
                                     .children = children,
                                     .child_type = child_type,
                                     .last_type = last_type});
}

/// Starts to load the task and the unit of a node, beside its origin.
WARPLOOM_FN void prefetch_node(const grid& gpu, node& spawned, bool children) {
  prefetch(children ? child_task_of(spawned) : last_task_of(gpu, spawned));
  prefetch(children ? child_task_of(spawned) + gpu.pool.node_task_bytes - sizeof(u32) : last_unit_of(gpu, spawned));
}

/// Makes a spawned item this warp's work, and returns its description.
WARPLOOM_FN work open_node(const grid& gpu, item ready) {
  node& spawned = node_at(gpu, ready.source);
  const bool children = ready.kind == item::children;
  prefetch_node(gpu, spawned, children);
  const auto from = fetch<node::origin>(&spawned.from);
  lineage_of(warp_index()) = {.source = ready.source,
                              .join = children ? ready.source : from.parent,
                              .root = from.root,
                              .siblings = children ? from.children : gpu.sizes.resident_warps()};
  work job{};
  job.task = children ? child_task_of(spawned) : last_task_of(gpu, spawned);
  job.units = last_unit_of(gpu, spawned);
  job.sequence = from.sequence;
  job.has_hooks = gpu.hooks_every_unit();
  job.kind = children ? work_kind::children : work_kind::last;
  job.type = children ? from.child_type : from.last_type;
  return job;
}

/// Part of this warp's work, for it or another to take up later.
WARPLOOM_FN item item_of_own_work(range units) {
  const work& job = own_assignment().job();
  if (!job.spawned()) return item::of(item::batch, phase_tag::of(job.sequence, phase::placed, false).bits, units);
  return item::of(job.kind == work_kind::children ? item::children : item::last, lineage_of(warp_index()).source,
                  units);
}

/// Reports what this warp has done. If that completes a join with a continuation, returns its node, which this warp
/// must see to. Otherwise returns `node::none`.
WARPLOOM_FN u32 report_to_joins(const grid& gpu) {
  report_counts counts = own_unreported().take();
  if (counts.empty()) return node::none;
  for (u32 join = own_join(); join != node::none; counts.units = 1) {
    node& joint = node_at(gpu, join);
    const auto units = static_cast<u32>(counts.units);
    release_fence<scope::device>();
    if (joint.pending.subtract(units) != units) return node::none;  // publishes [join], reads [join]
    acquire_fence<scope::device>();                                 // acquires [join]
    const auto from = fetch<node::origin>(&joint.from);
    if (from.last_type != node::no_type) return join;
    free_node(gpu, join);
    join = from.parent;
  }
  const work& job = own_assignment().job();
  report_to_batch(gpu, job.sequence, counts, job.skips_counter);
  return node::none;
}

/// The same, but a continuation goes on this warp's stack.
WARPLOOM_FN void report_through_joins(const grid& gpu) {
  const u32 join = report_to_joins(gpu);
  if (join != node::none) own_stack().push(gpu, item::of(item::last, join, {0, 1}));
}

/// For a warp that has run all that it claimed: takes a continuation that is now due, or else the newest item off its
/// stack.
WARPLOOM_FN bool pop_spawned(const grid& gpu, item& next) {
  if (own_assignment().job().kind == work_kind::last) {
    free_node(gpu, lineage_of(warp_index()).source);
    own_assignment().let_go_of_node();
  }
  if (const u32 join = own_join() != node::none ? report_to_joins(gpu) : node::none; join != node::none) {
    next = item::of(item::last, join, {0, 1});
    return true;
  }
  if (own_stack().size() == 0) return false;

  // Work on one stack belongs to one batch, but may report to a different join.
  next = own_stack().pop(gpu);
  const bool same_join = next.kind == item::batch ||
                         (next.kind == item::last && fetch<u32>(&node_at(gpu, next.source).from.parent) == node::none);
  if (!same_join) report_through_joins(gpu);
  return true;
}

}  // namespace warploom::detail
