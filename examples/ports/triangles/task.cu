#include <warploom/block.cuh>

#include "replay.cuh"
#include "triangles/body.cuh"

namespace ports::triangles {

struct task {
  using unit = row;
  arguments on;

  __host__ __device__ warploom::demand needs(row mine) const {
    return {.shared_bytes = words_for(mine.count) * sizeof(unsigned),
            .warps = warps_for(mine.work, 500, 32),
            .cost = mine.work};
  }

  __device__ void operator()(warploom::group& g, row mine) const {
    count_triangles(on, mine, g.shared<unsigned>(words_for(mine.count)).data());
  }
};

replay plan(arguments on, std::span<const row> rows) { return plan_replay(task{on}, rows); }

}  // namespace ports::triangles
