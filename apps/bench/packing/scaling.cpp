#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "bench/packing/table_runtime.hpp"
#include "bench/suites.hpp"

namespace warploom::bench {
namespace {

/// The process's resident host memory, pinned pages included, plus the device memory in use.
std::int64_t memory_in_use() {
  std::int64_t virtual_pages = 0;
  std::int64_t resident_pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages)) {
    throw std::runtime_error("cannot read /proc/self/statm");
  }
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  WARPLOOM_APP_CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
  return resident_pages * ::sysconf(_SC_PAGESIZE) + static_cast<std::int64_t>(total_bytes - free_bytes);
}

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
