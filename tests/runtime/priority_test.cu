// High priority beside a kernel that is due to park.
#include <thread>

#include <warploom/host/parking.hpp>

#include "runtime/fake_platform.hpp"
#include "support/tasks.cuh"

namespace warploom::test {
namespace {

class high_priority : public backend_test {
 protected:
  /// Calls `check(pass)` while one launch is stuck in a unit, and `queued` later ones wait for it. `pass(how)`
  /// submits a batch of high priority.
  template <class Check>
  void behind_launches(u32 queued, u32 ring_slots, Check check) {
    const shared_word gate{GetParam()};
    const shared_word started{GetParam()};
    detail::tuning knobs = script.knobs();
    knobs.ring_slots = ring_slots;
    knobs.counter_origin = ~0U - 3;
    auto rt = make_plain_runtime(settings(), knobs);
    const auto runs = rt.make_buffer<u32>(8);
    const auto urgent_runs = rt.make_buffer<u32>(8);
    const buffer<u32> sides[] = {rt.make_buffer<u32>(64), rt.make_buffer<u32>(64)};
    rt.submit_n(count{.runs = runs.data(), .held = 1, .gate = gate.get(), .started = started.get()}, 8);
    started.await();
    script.stream_is_busy = true;
    batch last;
    for (u32 step = 0; step < queued; ++step) {
      last = rt.submit_n(shift{sides[step % 2].data(), sides[1 - step % 2].data(), 64}, 2);
    }
    script.stream_is_busy = false;

    u32 passed = 0;
    check([&](submit_options how) {
      ++passed;
      how.high_priority = true;
      return rt.submit_n(count{urgent_runs.data()}, 8, how);
    });
    EXPECT_EQ(last.ready(), queued == 0);
    gate.set(1);
    EXPECT_TRUE(all_equal(runs, 1));
    EXPECT_TRUE(all_equal(urgent_runs, passed));
    EXPECT_TRUE(all_equal(sides[queued % 2], queued));
  }

  platform_script script;
};
WARPLOOM_TEST_ON_BOTH(high_priority);

TEST_P(high_priority, passes_batches_that_wait_for_later_launches) {
  for (const u32 ring_slots : {8U, 1024U}) {
    behind_launches(3, ring_slots, [&](auto pass) {
      for (u32 each = 0; each < (ring_slots == 8 ? 4 : scaled(200, 40)); ++each) ASSERT_TRUE(pass({}).wait_for(30s));
    });
  }
}

TEST_P(high_priority, waits_for_its_own_stream_and_no_longer) {
  for (const u32 queued : {0U, 2U}) {
    behind_launches(queued, 1024, [&](auto pass) {
      script.stream_is_busy = script.marks_stand = true;
      const batch after_upload = pass({});
      script.stream_is_busy = false;
      EXPECT_TRUE(pass({}).wait_for(30s));
      EXPECT_FALSE(after_upload.wait_for(50ms));
      script.marks_stand = false;
      EXPECT_TRUE(after_upload.wait_for(30s));
    });
  }
}

TEST_P(high_priority, passes_while_the_kernel_steps_aside_under_steady_load) {
  auto rt = make_plain_runtime(settings(), script.knobs());
  const auto runs = rt.make_buffer<u32>(8);
  const auto urgent_runs = rt.make_buffer<u32>(8);
  const shared_word gates[] = {shared_word{GetParam()}, shared_word{GetParam()}};
  const auto submit_gated = [&](const shared_word& gate) {
    gate.set(0);
    return rt.submit_n(count{.runs = runs.data(), .held = 1, .gate = gate.get()}, 8);
  };
  constexpr u32 rounds = 8;
  batch running = submit_gated(gates[0]);
  for (u32 round = 1; round <= rounds; ++round) {
    std::this_thread::sleep_for(2 * detail::lease);
    const batch queued = submit_gated(gates[round % 2]);
    ASSERT_TRUE(rt.submit_n(count{urgent_runs.data()}, 8, {.high_priority = true}).wait_for(30s)) << "round " << round;
    gates[1 - round % 2].set(1);
    std::exchange(running, queued).wait();
  }
  gates[rounds % 2].set(1);
  EXPECT_TRUE(all_equal(runs, rounds + 1));
  EXPECT_TRUE(all_equal(urgent_runs, rounds));
  EXPECT_GE(script.launches, 3) << "other kernels had no turn";
}

}  // namespace
}  // namespace warploom::test
