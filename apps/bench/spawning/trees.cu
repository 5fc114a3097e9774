#include "bench/spawning/trees.hpp"

#include <warploom/warploom.cuh>

#include <array>
#include <memory>

namespace warploom::bench {

struct subtree_task {
  /// The root of a subtree that holds the indices from `first` to `first + count`.
  struct unit {
    std::uint32_t first;
    std::uint32_t count;
  };
  tally body;

  __host__ __device__ demand needs(unit /*subtree*/) const { return {.warps = body.warps}; }
  __device__ void operator()(group& g, unit subtree, auto& next) const {
    count_unit(body, subtree.first, g.thread_rank());
    const std::uint32_t left = subtree.count / 2;
    const std::uint32_t right = subtree.count - 1 - left;
    if (left != 0) next.spawn(*this, unit{subtree.first + 1, left});
    if (right != 0) next.spawn(*this, unit{subtree.first + 1 + left, right});
  }
};

runner spawn_tree(tally body, std::uint32_t units) {
  const auto rt = std::make_shared<runtime<subtree_task>>();
  const std::array<subtree_task::unit, 1> root{{{0, units}}};
  return [=] { rt->submit(subtree_task{body}, root, {.wait_for_stream = false}).wait(); };
}

/// A continuation.
struct unwind_task {
  using unit = std::uint32_t;

  tally body;

  __host__ __device__ demand needs(unit /*index*/) const { return {}; }
  __device__ void operator()(group& g, unit index) const { count_unit(body, index, g.thread_rank()); }
};

struct link_task {
  using unit = std::uint32_t;

  tally body;
  std::uint32_t depth;
  std::uint32_t links;
  bool continues;

  __host__ __device__ demand needs(unit /*zero*/) const { return {}; }

  __device__ void operator()(group& g, unit /*zero*/, auto& next) const {
    count_unit(body, depth, g.thread_rank());
    const link_task below{body, depth + 1, links, continues};
    const std::uint32_t children = below.depth < links ? 1 : 0;
    if (continues) {
      next.spawn_n(below, children, unwind_task{body}, 2 * links - 1 - depth);
    } else {
      next.spawn_n(below, children);
    }
  }
};

runner spawn_chain(tally body, std::uint32_t links, bool continues) {
  const auto rt = std::make_shared<runtime<link_task, unwind_task>>();
  return [=] { rt->submit_n(link_task{body, 0, links, continues}, 1, {.wait_for_stream = false}).wait(); };
}

}  // namespace warploom::bench
