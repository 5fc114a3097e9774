#include "bench/overheads/spawn_tree.hpp"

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

  __host__ __device__ demand needs(unit /*subtree*/) const { return {}; }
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

}  // namespace warploom::bench
