#include "support/tasks.cuh"

namespace warploom::test {

plain_runtime make_plain_runtime(const options& settings, const detail::tuning& knobs) { return {settings, knobs}; }

batch submit_counts(plain_runtime& rt, const buffer<u32>& runs, std::span<const u32> indices) {
  return rt.submit(count{runs.data()}, indices);
}

}  // namespace warploom::test
