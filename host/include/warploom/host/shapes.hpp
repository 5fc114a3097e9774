// The host's policy for geometry: what shape of launch suits a batch, and when a change is worth a relaunch.
#pragma once

#include <warploom/device/layout/geometry.hpp>
#include <warploom/host/platform.hpp>

namespace warploom::detail {

/// What a batch asks of the launch that runs it.
struct workload {
  u32 count = 0;
  u32 arena_pages = 0;  ///< the least
  bool direct = true;
  u8 type = 0;          ///< of its task
  u32 least_warps = 1;  ///< of a unit, as far as is known
  bool has_edges = false;
  bool count_is_bound = false;  ///< the device will read the real one, which may be far less
};

/// What differs between the launches of a runtime.
struct launch_shape {
  u32 arena_pages;
  u32 sm_bytes;         ///< what its blocks take of an SM's shared memory. The L1 cache gets the rest
  bool dense;           ///< two blocks an SM, of the worker that has only the direct path
  bool graphs = false;  ///< of the worker that also runs graphs

  bool operator==(const launch_shape&) const = default;

  /// One that can run only what both can.
  launch_shape meet(launch_shape other) const {
    return {smaller(arena_pages, other.arena_pages), smaller(sm_bytes, other.sm_bytes), dense || other.dense,
            graphs && other.graphs};
  }
};

class shape_policy {
 public:
  /// `limits` has the full arena. `facts` must outlive this.
  shape_policy(const device_facts& facts, const geometry& limits, const tuning& knobs);

  /// It can run any batch.
  launch_shape full() const;

  /// Whether it can run any batch without edges.
  bool has_full_arena(launch_shape shape) const { return !shape.dense && shape.arena_pages == limits_.arena_pages; }

  /// From now on a batch may have edges.
  void allow_graphs() { graphs_ = true; }

  /// The dense shape with the largest arena. That has no pages if no batch can get one.
  launch_shape largest_dense() const;

  bool can_run(launch_shape shape, const workload& work) const;

  /// Whether two blocks an SM are worth having, with an arena of this size.
  bool may_be_dense(u32 arena_pages) const { return dense_shape_of(arena_pages).dense; }

  /// For a launch that is new anyway.
  launch_shape best_for(const workload& work) const;

  /// The shape for a batch that could join a launch of the `current` one. A launch grows at once. It shrinks when the
  /// batches that would have gained much from that, one after the other, add up to far more than two relaunches cost.
  launch_shape follow(launch_shape current, const workload& work);

  /// Gives a grid that has the full geometry this shape.
  void apply(launch_shape shape, grid& gpu) const;

 private:
  launch_shape shape_of(u32 least_pages, bool dense) const;
  launch_shape dense_shape_of(u32 least_pages) const;
  bool gains_much(launch_shape from, launch_shape to) const;

  const device_facts& facts_;
  geometry limits_;
  bool may_be_dense_;
  bool eager_;
  bool graphs_ = false;
  u64 regret_ = 0;  // in warps of units
};

}  // namespace warploom::detail
