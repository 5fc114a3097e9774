// Tasks that spawn.
#pragma once

#include "support/tasks.cuh"

namespace warploom::test {

/// A node of a tree that the host has laid out. Its children are consecutive.
struct tree_node {
  enum class way : u32 { one_by_one, all_at_once, with_continuation, by_threads };
  u32 first_child = 0;
  u32 children = 0;
  u32 size = 1;  ///< itself and its descendants
  u32 parent = ~0U;
  u32 bytes = 0;
  u32 warps = 1;
  int fail_with = 0;
  way spawns = way::with_continuation;
};

struct tree {
  const tree_node* nodes;
  u32* runs;
  u32* joins;  ///< 1 if the node's continuation ran once, after all its descendants

  __host__ __device__ demand needs(u32 id) const { return {.shared_bytes = nodes[id].bytes, .warps = nodes[id].warps}; }
};

struct join_node {
  using unit = u32;
  static constexpr bool portable = true;
  tree shape;

  __host__ __device__ demand needs(unit id) const { return shape.needs(shape.nodes[id].first_child); }

  __host__ __device__ void operator()(group& g, unit id) const {
    if (g.thread_rank() != 0) return;
    // Descendants are laid out depth-first by family, so they are consecutive too. Plain loads: their writes must be
    // visible.
    const tree_node node = shape.nodes[id];
    u32 seen = 0;
    for (u32 below = 0; below + 1 < node.size; ++below) seen += shape.runs[node.first_child + below];
    shape.joins[id] += seen + 1 == node.size ? 1 : 1000;
  }
};

/// Unit `index` is node `first + index`. Submit it as `device_units`, since `needs` reads device memory.
struct visit_node {
  using unit = u32;
  static constexpr bool portable = true;
  tree shape;
  u32 first = 0;

  __host__ __device__ demand needs(unit index) const { return shape.needs(first + index); }

  __host__ __device__ void operator()(group& g, unit index, auto& next) const {
    const u32 id = first + index;
    const tree_node node = shape.nodes[id];
    const bool orphan = node.parent != ~0U && shape.runs[node.parent] != 1;
    const bool wrong = damaged_words(g, node.bytes, id, 0) != 0 || g.num_warps() != node.warps || orphan;
    if (wrong) atomic_add(shape.runs + id, 1000);
    if (g.thread_rank() == g.num_threads() - 1) atomic_add(shape.runs + id, 1);
    if (node.fail_with != 0) g.fail(node.fail_with);

    const visit_node children{shape, node.first_child};
    if (node.spawns == tree_node::way::one_by_one) {
      for (u32 child = 0; child < node.children; ++child) next.spawn(children, child);
    } else if (node.spawns == tree_node::way::by_threads) {
      // Every third thread sits out, so that children lie in several warps.
      for (u32 slot = g.thread_rank(); slot - g.thread_rank() < node.children * 3 / 2; slot += g.num_threads()) {
        const u32 child = slot - slot / 3;
        next.spawn_each(slot % 3 != 2 && child < node.children, children, child);
      }
    } else if (node.spawns == tree_node::way::all_at_once) {
      next.spawn_n(children, node.children);
    } else {
      next.spawn_n(children, node.children, join_node{shape}, id);
    }
  }
};

/// Each unit below `depth` spawns `fan` more. `alternate` gives odd levels a larger slab and a wider group.
struct fan_out {
  using unit = u32;  // its level
  static constexpr bool portable = true;
  u64* total;
  u32 depth;
  u32 fan;
  bool alternate = false;
  detail::mapped_word<u32>* started = nullptr;
  int fail_with = 0;

  __host__ __device__ demand needs(unit level) const {
    return alternate && level % 2 == 1 ? demand{.shared_bytes = 30'000, .warps = 2} : demand{};
  }

  __host__ __device__ void operator()(group& g, unit level, auto& next) const {
    if (g.thread_rank() == 0 && atomic_add(total, 1) == 100 && started != nullptr) started->store(1);
    if (fail_with != 0) g.fail(fail_with);
    for (u32 child = 0; level < depth && child < fan; ++child) next.spawn(*this, level + 1);
  }
};

/// Each thread of a unit below `depth` has a child. A unit adds its number, in which each level has ten bits.
struct each_thread {
  using unit = u32;
  static constexpr bool portable = true;
  u64* total;
  u32 depth;
  u32 warps;

  __host__ __device__ demand needs(unit) const { return {.warps = depth != 0 ? warps : 1}; }

  __host__ __device__ void operator()(group& g, unit number, auto& next) const {
    if (g.thread_rank() == 0) atomic_add(total, u64{number} + 1);
    next.spawn_each(depth != 0, each_thread{total, depth - 1, warps}, number * 1024 + g.thread_rank());
  }
};

/// Each level has `width` children, which do not spawn, and then a continuation that starts the next. It fails unless
/// it sees that each of them has run once more.
struct sweep {
  using unit = u32;  // its level
  static constexpr bool portable = true;
  count children;
  u32 width;
  u32 levels;

  __host__ __device__ demand needs(unit) const { return {}; }

  __host__ __device__ void operator()(group& g, unit level, auto& next) const {
    for (u32 child = g.thread_rank(); child < width; child += g.num_threads()) {
      if (children.runs[child] != level) g.fail(static_cast<int>(level));
    }
    if (level < levels) next.spawn_n(children, width, *this, level + 1);
  }
};

using spawning_runtime = runtime<visit_node, join_node, fan_out, each_thread, sweep, count>;
spawning_runtime make_spawning_runtime(const options& settings, const detail::tuning& knobs = {});

}  // namespace warploom::test
