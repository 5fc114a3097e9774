#include <algorithm>

#include "bench/memory_use.hpp"
#include "bench/packing/table_runtime.hpp"
#include "bench/suites.hpp"

namespace warploom::bench {
namespace {

/// Small, short units, in which the runtime's own share of the time is largest. The memory is all that a fresh runtime
/// holds as a batch ends; the units and their outputs are the caller's, and do not count.
outcome time_at_scale(const session& bench, std::uint32_t count) {
  job work(workload{count, shape::small, cost::sized}.generate(bench.chosen().seed), bench.chosen().cost_hint);
  // What CUDA itself allocates when it first loads the kernel would flatter whichever size came first.
  make_table_runtime().park();

  const std::int64_t before = memory_in_use();
  runtime_handle warploom = make_table_runtime();
  const variant runner = table_runner(warploom, work, mode::one_shot);
  outcome measured = time_warploom(bench, work, mode::one_shot, runner, [&] { warploom.park(); });
  runner.launch();  // the timing ends with `park`, which gives the batch's memory back
  measured.memory_bytes = std::max<std::int64_t>(memory_in_use() - before, 0);
  return measured;
}

}  // namespace

void run_scaling(session& bench) {
  for (const std::uint32_t count : {100'000U, 1'000'000U, 10'000'000U}) {
    bench.run({"scaling/" + count_name(count), {{warploom_method, [&] { return time_at_scale(bench, count); }}}});
  }
}

}  // namespace warploom::bench
