#include <warploom/warploom.cuh>

#include <array>

#include "bench/spawning/search_step.cuh"

namespace warploom::bench {

struct expand_task {
  using unit = std::uint32_t;

  search_arrays arrays;
  frontier now;

  __host__ __device__ demand needs(unit /*stretch*/) const { return {}; }
  __device__ void operator()(group& g, unit stretch) const {
    const std::uint32_t place = now.begin + stretch * 32 + g.thread_rank();
    if (place < now.end) expand_vertex(arrays, now, place);
  }
};

struct level_task {
  using unit = frontier;  ///< the level before

  search_arrays arrays;

  __host__ __device__ demand needs(unit /*last*/) const { return {}; }
  __device__ void operator()(group& /*g*/, unit last, auto& next) const {
    const frontier now = last.end == 0 ? frontier{0, 0, 1} : next_frontier(arrays, last);
    if (now.begin != now.end) next.spawn_n(expand_task{arrays, now}, (now.end - now.begin + 31) / 32, *this, now);
  }
};

runtime_handle make_search_runtime() { return runtime_handle(runtime<expand_task, level_task>()); }

batch search_by_spawning(runtime_handle& handle, const search_arrays& arrays) {
  const std::array<frontier, 1> none{};
  return handle.as<expand_task, level_task>().submit(level_task{arrays}, none, {.wait_for_stream = false});
}

}  // namespace warploom::bench
