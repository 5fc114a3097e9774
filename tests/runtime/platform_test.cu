// The real engine on a platform that delays, blocks or refuses launches, or runs out of memory.
#include <cstdlib>
#include <ctime>

#include "runtime/fake_platform.hpp"
#include "support/tasks.cuh"

namespace warploom::test {
namespace {

class platforms : public backend_test {
 protected:
  plain_runtime make(detail::any_duration idle_timeout = 1ms, u32 ring_slots = detail::most_ring_slots) {
    detail::tuning knobs = script.knobs();
    knobs.ring_slots = ring_slots;
    return make_plain_runtime({.backend = GetParam(), .idle_timeout = idle_timeout}, knobs);
  }

  void TearDown() override {
    EXPECT_EQ(script.pinned_bytes + script.device_bytes, 0U) << "memory was leaked";
    backend_test::TearDown();
  }

  static constexpr auto unlimited = std::chrono::seconds::max();
  platform_script script;
};
WARPLOOM_TEST_ON_BOTH(platforms);

count gated(const buffer<u32>& runs, const shared_word& gate) {
  return {.runs = runs.data(), .held = 1, .gate = gate.get()};
}

TEST_P(platforms, launch_nothing_before_the_first_batch_and_once_after_each_park) {
  auto rt = make(unlimited);
  const auto runs = rt.make_buffer<u32>(5);
  for (u32 parks = 0; parks < 3; ++parks) {
    EXPECT_EQ(script.launches, parks);
    for (int each = 0; each < 5; ++each) rt.submit_n(count{runs.data()}, 5).wait();
    rt.park();
  }
  EXPECT_TRUE(all_equal(runs, 15));
}

TEST_P(platforms, that_hold_launches_back_are_asked_by_every_kind_of_wait) {
  script.style = launch_style::when_asked;
  auto rt = make(0ms, 2);
  const auto runs = rt.make_buffer<u32>(5);
  const auto submit_parked = [&] {
    rt.park();
    return rt.submit_n(count{runs.data()}, 5, {.track_units = true});
  };
  submit_parked().wait();
  for (const batch polled = submit_parked(); !polled.ready();) std::this_thread::yield();
  for (const batch polled = submit_parked(); !polled.unit_ready(4);) continue;
  for (const batch polled = submit_parked(); polled.progress() != 5;) continue;
  submit_parked();
  for (int each = 0; each < 5; ++each) rt.submit_n(count{runs.data()}, 5);  // more than the ring holds
  EXPECT_TRUE(all_equal(runs, 10));
}

TEST_P(platforms, that_start_launches_late_run_each_batch_once_and_in_order) {
  script.style = launch_style::when_asked;
  script.hold_launches = true;
  auto rt = make(unlimited);
  const buffer<u32> sides[] = {rt.make_buffer<u32>(64), rt.make_buffer<u32>(64)};
  batch last;
  for (u32 step = 0; step < 12; ++step) {
    script.stream_is_busy = step % 3 == 0;
    last = rt.submit_n(shift{sides[step % 2].data(), sides[1 - step % 2].data(), 64}, 2);
  }
  EXPECT_FALSE(last.wait_for(5ms));
  EXPECT_EQ(script.launches, 4U);
  script.hold_launches = false;
  EXPECT_TRUE(all_equal(sides[0], 12));
}

TEST_P(platforms, whose_launches_block_return_even_with_an_unlimited_timeout) {
  script.style = launch_style::blocking;
  auto rt = make(unlimited);
  const auto runs = rt.make_buffer<u32>(50);
  for (int each = 0; each < 5; ++each) EXPECT_TRUE(rt.submit_n(count{runs.data()}, 50).ready());
  EXPECT_TRUE(all_equal(runs, 5));
}

TEST_P(platforms, under_a_sanitizer_give_each_batch_its_own_launch) {
  script.style = launch_style::sanitized;
  const shared_word gate{GetParam()};
  auto rt = make(unlimited);
  const auto runs = rt.make_buffer<u32>(5);
  for (int each = 0; each < 4; ++each) rt.submit_n(gated(runs, gate), 5);
  EXPECT_EQ(script.launches, 4U);
  gate.set(1);
  EXPECT_TRUE(all_equal(runs, 4));
}

TEST_P(platforms, under_a_sanitizer_change_the_geometry_for_every_form) {
  script.style = launch_style::sanitized;
  detail::tuning knobs = script.knobs();
  knobs.always_reshape = true;
  auto rt = make_plain_runtime(settings(), knobs);
  for (const u32 most_bytes : {200U, 50'000U}) {
    const auto units = with_auto_warps(random_units(scaled(5000, 520), 1, most_bytes));
    const auto runs = rt.make_buffer<u32>(units.size());
    const auto on_device = rt.make_buffer(units);
    const probe task{runs.data()};
    rt.submit(task, units);
    rt.submit(task, rt.make_plan(task, units));
    rt.submit(task, device_units<probe_unit>{on_device.data(), units.size(), {most_bytes, auto_warps}}).wait();
    EXPECT_TRUE(all_equal(runs, 3)) << most_bytes;
  }
}

TEST_P(platforms, keep_a_launch_past_its_lease_so_that_a_batch_can_pass_a_long_one) {
  const shared_word gate{GetParam()};
  auto rt = make();
  const auto runs = rt.make_buffer<u32>(5);
  rt.submit_n(gated(runs, gate), 5);
  std::this_thread::sleep_for(20ms);
  rt.submit_n(count{runs.data()}, 5);
  EXPECT_TRUE(rt.submit_n(count{runs.data()}, 5, {.high_priority = true}).wait_for(30s));
  gate.set(1);
  EXPECT_TRUE(all_equal(runs, 3));
}

TEST_P(platforms, shorten_a_stay_that_ran_out_unless_the_user_chose_it) {
  for (const bool chosen : {false, true}) {
    auto rt =
        make_plain_runtime(chosen ? options{.backend = GetParam(), .idle_timeout = 1ms} : settings(), script.knobs());
    const auto runs = rt.make_buffer<u32>(5);
    rt.submit_n(count{runs.data()}, 5).wait();
    EXPECT_EQ(script.idle_ns, 1'000'000);
    for (const u64 before = script.launches; script.launches < before + 2;) {
      std::this_thread::sleep_for(50ms);
      rt.submit_n(count{runs.data()}, 5).wait();
    }
    EXPECT_EQ(script.idle_ns < 1'000'000, !chosen);
  }
}

TEST_P(platforms, that_refuse_a_launch_fail_the_runtime_which_still_waits_for_its_kernel) {
  const shared_word gate{GetParam()};
  std::jthread opener;
  {
    auto rt = make();
    const auto runs = rt.make_buffer<u32>(1);
    rt.submit_n(gated(runs, gate), 1);
    script.refuse_launches = script.stream_is_busy = true;
    EXPECT_THAT([&] { rt.submit_n(count{runs.data()}, 1); }, throws_with("refused"));
    EXPECT_THAT([&] { rt.park(); }, throws_with("refused"));
    opener = std::jthread{[&] {
      std::this_thread::sleep_for(100ms);
      gate.set(1);
    }};
  }
  EXPECT_EQ(gate.get()->load(), 1U) << "the runtime was destroyed under its kernel";
}

TEST_P(platforms, out_of_pinned_memory_refuse_only_the_batch_that_needs_more) {
  auto rt = make();
  const auto units = random_units(2000, 1, 100);
  script.out_of_pinned = true;
  EXPECT_THAT([&] { runs_once(rt, units); }, throws_with("out of pinned memory"));
  EXPECT_TRUE(runs_once(rt, random_units(2, 1, 100)));
  script.out_of_pinned = false;
  EXPECT_TRUE(runs_once(rt, units));
}

TEST_P(platforms, out_of_device_memory_refuse_the_call_and_stay_usable) {
  auto rt = make();
  const auto units = random_units(600, 1, 20'000, 2);
  const auto on_device = rt.make_buffer(units);
  const auto runs = rt.make_buffer<u32>(units.size());
  const auto submit = [&] {
    rt.submit(probe{runs.data()}, device_units<probe_unit>{on_device.data(), units.size(), {20'000, 2}});
  };
  script.device_budget = script.device_bytes.load();
  EXPECT_THAT(submit, throws_with("out of device memory"));
  EXPECT_THAT([&] { rt.make_plan(probe{}, units); }, throws_with("out of device memory"));
  EXPECT_THAT([&] { rt.make_buffer<u32>(1); }, throws_with("out of device memory"));
  script.device_budget = ~u64{0};
  submit();
  EXPECT_TRUE(all_equal(runs, 1));

  // The runtime gives up the scratch memory that it kept from that batch, rather than refuse a buffer.
  script.device_budget = script.device_bytes.load();
  EXPECT_NO_THROW(rt.make_buffer<u32>(1000));
}

TEST_P(platforms, that_run_out_of_memory_while_the_runtime_is_made_leak_nothing) {
  script.out_of_pinned = true;
  EXPECT_THAT([&] { make(); }, throws_with("out of pinned memory"));
  script.out_of_pinned = false;
  script.device_budget = 1 << 20;
  EXPECT_THAT([&] { make(); }, throws_with("out of device memory"));
}

TEST_P(platforms, let_a_long_wait_sleep) {
  const auto thread_time = [] {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return std::chrono::seconds{now.tv_sec} + std::chrono::nanoseconds{now.tv_nsec};
  };
  script.style = launch_style::when_asked;
  script.hold_launches = true;  // so that no kernel competes for the core
  auto rt = make();
  const auto runs = rt.make_buffer<u32>(1);
  const batch late = rt.submit_n(count{runs.data()}, 1);
  const auto before = thread_time();
  EXPECT_FALSE(late.wait_for(500ms));
  EXPECT_LT(thread_time() - before, 150ms);
}

[[noreturn]] void ask_for_a_hidden_gpu() {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  EXPECT_FALSE(gpu_available());
  EXPECT_THAT([] { make_plain_runtime({}); }, throws_with("no usable GPU"));
  std::exit(::testing::Test::HasFailure());
}

TEST(without_a_gpu, the_default_back_end_says_so_and_does_not_fall_back) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(ask_for_a_hidden_gpu(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace warploom::test
