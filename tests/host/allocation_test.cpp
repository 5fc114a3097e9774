// A steady submit allocates nothing: not on the heap, not on the device, and no pinned memory.
#include "host/counting_new.hpp"
#include "host/driver.hpp"
#include "runtime/fake_platform.hpp"

namespace warploom::test {
namespace {

using steady_submits = backend_test;
WARPLOOM_TEST_ON_BOTH(steady_submits);

TEST_P(steady_submits, allocate_nothing) {
  platform_script script;
  options resident = settings();
  resident.idle_timeout = std::chrono::seconds::max();  // waking the CPU back end does allocate
  driver rt{resident, script.knobs()};
  const auto submit_every_form = [&] {
    for (const u32 size : {1U, 8U, 100U, driver::most_units}) {
      rt.submit(size).wait();
      rt.submit(size, {.wait_for_stream = false, .overlap = true, .track_units = true}).wait();
      rt.submit_from_device(size).wait();
      rt.submit_indices(size).wait();
    }
    rt.replay().wait();
  };
  const std::size_t at_first = allocations_so_far();
  submit_every_form();
  submit_every_form();
  const std::size_t on_heap = allocations_so_far();
  const u64 on_platform = script.allocations;
  ASSERT_GT(on_heap, at_first) << "the counter does not work";

  for (u32 round = 0; round < scaled(200, 2); ++round) submit_every_form();
  EXPECT_EQ(allocations_so_far(), on_heap);
  EXPECT_EQ(script.allocations, on_platform);
}

}  // namespace
}  // namespace warploom::test
