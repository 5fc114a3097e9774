#include "support/spawning_tasks.cuh"

namespace warploom::test {

spawning_runtime make_spawning_runtime(const options& settings, const detail::tuning& knobs) {
  return {settings, knobs};
}

}  // namespace warploom::test
