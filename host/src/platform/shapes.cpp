#include <algorithm>
#include <array>

#include <warploom/device/layout/block_map.hpp>
#include <warploom/host/shapes.hpp>

namespace warploom::detail {
namespace {

/// An SM divides its memory between blocks and the L1 cache only at these sizes, up to its own most.
constexpr std::array<u32, 9> carve_outs{8 << 10,   16 << 10,  32 << 10,  64 << 10, 100 << 10,
                                        132 << 10, 164 << 10, 196 << 10, 228 << 10};

/// What the cache keeps even then.
constexpr u32 least_cache_bytes = 28 << 10;

}  // namespace

shape_policy::shape_policy(const device_facts& facts, const geometry& limits, const tuning& knobs)
    : facts_{facts},
      limits_{limits},
      // SMs that are left to other kernels stay wholly free only if no two blocks can share one.
      may_be_dense_{facts.sm_warps >= 2 * limits.block_warps && (limits.blocks == facts.sm_count || knobs.blocks != 0)},
      eager_{knobs.always_reshape} {}

/// The arena takes all of the smallest carve-out that holds it. If none does, it has no pages.
launch_shape shape_policy::shape_of(u32 least_pages, bool dense) const {
  const u32 blocks = dense ? 2 : 1;
  const u32 overhead = arena_offset + facts_.sm_shared_bytes - facts_.shared_bytes;
  if (limits_.pinned != 0) least_pages = limits_.arena_pages;
  const u32 needed = blocks * (overhead + least_pages * page_bytes);
  if (needed > facts_.sm_shared_bytes) return {};
  const auto* step = std::ranges::lower_bound(carve_outs, needed);
  const u32 sm_bytes = step != carve_outs.end() ? smaller(*step, facts_.sm_shared_bytes) : facts_.sm_shared_bytes;
  return {smaller((sm_bytes / blocks - overhead) / page_bytes, limits_.arena_pages), sm_bytes, dense};
}

/// More warps are not worth most of the cache.
launch_shape shape_policy::dense_shape_of(u32 least_pages) const {
  const launch_shape shape = may_be_dense_ ? shape_of(least_pages, true) : launch_shape{};
  return shape.sm_bytes * 8 <= facts_.sm_shared_bytes * 5 ? shape : launch_shape{};
}

launch_shape shape_policy::full() const {
  launch_shape shape = shape_of(limits_.arena_pages, false);
  shape.graphs = graphs_;
  return shape;
}

launch_shape shape_policy::largest_dense() const {
  launch_shape largest{};
  if (std::ranges::count(facts_.light, true) == 0) return largest;
  for (launch_shape next = dense_shape_of(0); next.arena_pages > largest.arena_pages;) {
    largest = next;
    next = dense_shape_of(largest.arena_pages + 1);
  }
  return largest;
}

bool shape_policy::can_run(launch_shape shape, const workload& work) const {
  const bool suits_worker = work.has_edges ? shape.graphs : !shape.dense || (work.direct && facts_.light[work.type]);
  return work.count == 0 || (work.arena_pages <= shape.arena_pages && suits_worker);
}

launch_shape shape_policy::best_for(const workload& work) const {
  if (work.has_edges) {
    launch_shape shape = shape_of(work.arena_pages, false);
    shape.graphs = true;
    return shape;
  }

  // One unit says little of what is to come, and has its short cuts only in the general worker.
  if (work.count <= 1) return shape_of(limits_.arena_pages, false);
  // Twice the warps take longer to start and to end, which a batch of a few rounds does not earn back.
  constexpr u32 least_rounds = 6;
  const bool is_long = eager_ || u64{work.count} * work.least_warps > least_rounds * limits_.resident_warps();
  const launch_shape dense = dense_shape_of(work.arena_pages);
  return is_long && dense.dense && can_run(dense, work) ? dense : shape_of(work.arena_pages, false);
}

bool shape_policy::gains_much(launch_shape from, launch_shape to) const {
  const auto cache = [&](launch_shape shape) { return facts_.sm_shared_bytes + least_cache_bytes - shape.sm_bytes; };
  return from.dense != to.dense || 2 * cache(to) >= 3 * cache(from);
}

launch_shape shape_policy::follow(launch_shape current, const workload& work) {
  constexpr u32 rounds_worth_a_change = 8;
  constexpr u32 units_a_batch = 256;  // what its start and end count for
  if (work.count == 0) return current;
  const launch_shape best = best_for(work);
  const bool gains = gains_much(current, best);
  const u64 certain_warps = work.count_is_bound ? 0 : u64{work.count} * work.least_warps;
  regret_ = gains ? regret_ + certain_warps + units_a_batch : 0;
  const bool worth_it = eager_ || regret_ >= u64{rounds_worth_a_change} * limits_.resident_warps();
  if (can_run(current, work) && !worth_it) return current;
  regret_ = 0;
  return best;
}

void shape_policy::apply(launch_shape shape, grid& gpu) const {
  gpu.sizes = gpu.limits;
  gpu.sizes.arena_pages = shape.arena_pages;
  gpu.sizes.blocks *= shape.dense ? 2 : 1;
  gpu.part_bytes = gpu.sizes.part_pages() * page_bytes;
  gpu.dense = shape.dense ? 1 : 0;
  gpu.graphs = shape.graphs ? 1 : 0;
  gpu.carve_out = shape.sm_bytes * 100 / facts_.sm_shared_bytes;  // the driver rounds it up to the next size
  gpu.takes_over = shape == full() ? 1 : 0;
}

}  // namespace warploom::detail
