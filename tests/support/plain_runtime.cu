#include "support/tasks.cuh"

namespace warploom::test {

plain_runtime make_plain_runtime(const options& settings, const detail::tuning& knobs) { return {settings, knobs}; }

}  // namespace warploom::test
