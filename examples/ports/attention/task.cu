#include <warploom/block.cuh>

#include "attention/body.cuh"
#include "replay.cuh"

namespace ports::attention {

struct task {
  using unit = row;
  static constexpr unsigned max_warps = 16;  // the body needs about 120 registers
  arguments on;

  __host__ __device__ warploom::demand needs(row mine) const {
    return {.shared_bytes = chunks_for(mine.count) * sizeof(uint4),
            .warps = warps_for(mine.count, 32, max_warps),
            .cost = mine.work};
  }

  __device__ void operator()(warploom::group& g, row mine) const {
    attend_to_sequence(on, mine, g.shared<uint4>(chunks_for(mine.count)).data());
  }
};

replay plan(arguments on, std::span<const row> rows) { return plan_replay(task{on}, rows); }

}  // namespace ports::attention
