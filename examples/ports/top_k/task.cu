#include <warploom/block.cuh>

#include "replay.cuh"
#include "top_k/body.cuh"

namespace ports::top_k {

struct task {
  using unit = row;
  arguments on;

  __host__ __device__ warploom::demand needs(row mine) const {
    return {.shared_bytes = bytes_for_row(mine.count), .warps = warps_for(mine.count, 1344, 16)};
  }

  __device__ void operator()(warploom::group& g, row mine) const {
    auto* memory = reinterpret_cast<uint4*>(g.shared<char>(bytes_for_row(mine.count)).data());
    switch (blockDim.x) {  // CUB needs it at compile time
      case 32: return select_best<32>(on, mine, memory);
      case 64: return select_best<64>(on, mine, memory);
      case 128: return select_best<128>(on, mine, memory);
      case 256: return select_best<256>(on, mine, memory);
      default: return select_best<512>(on, mine, memory);
    }
  }
};

replay plan(arguments on, std::span<const row> rows) { return plan_replay(task{on}, rows); }

}  // namespace ports::top_k
