// Calls that must return while a batch is held and another thread is stuck in the driver. A call that waits for the
// batch never returns, and the deadline ends the test.
#include "guest/own_process.cuh"

namespace warploom::test {
namespace {

/// Holds a batch, starts `block` in another thread, and makes every call that is to be prompt.
template <class Block>
void make_prompt_calls(
    backend where, const detail::tuning& knobs, Block block, const std::function<void()>& unblock = [] {}) {
  auto rt = make_plain_runtime({.backend = where}, knobs);
  const std::vector<probe_unit> few = random_units(300, 1, 100);
  const std::vector<probe_unit> large{{0, most_of_the_arena(rt)}, {1, 100}};
  const auto runs = rt.make_buffer<u32>(few.size());
  const auto spare = rt.make_buffer<u32>(few.size());
  const auto planned = rt.make_plan(probe{}, few);
  std::optional dropped = std::pair{rt.make_buffer<char>(100 << 20), rt.make_plan(probe{}, few)};
  batch orphan = make_plain_runtime({.backend = where}).submit_n(count{}, 0);  // the last handle of its runtime
  std::vector<batch> warming(4);  // so that there is pinned memory to reuse
  for (batch& each : warming) each = rt.submit(probe{spare.data()}, few, {.track_units = true});
  rt.submit(probe{runs.data()}, few);
  warming.clear();
  rt.park();
  held_batch held{rt, where};
  const batch failed = rt.submit(probe{spare.data()}, std::vector<probe_unit>{{.fail_with = 7}}, {.overlap = true});
  ASSERT_TRUE(eventually([&] { return held.handle.running().size() == 2 && failed.ready(); }));

  std::jthread blocked{[&] { block(rt, held, planned, spare); }};
  std::this_thread::sleep_for(300ms);
  std::jthread allocating{[&] { rt.make_buffer(few); }};
  std::this_thread::sleep_for(50ms);

  EXPECT_FALSE(held.handle.ready());
  EXPECT_FALSE(held.handle.wait_for(5ms));
  EXPECT_EQ(held.handle.progress(), 0U);
  for (int ask = 0; ask < 5000; ++ask) ASSERT_FALSE(held.handle.unit_ready(0));
  EXPECT_EQ(held.handle.running().size(), 2U);
  EXPECT_EQ(failed.progress(), 1U);
  EXPECT_THAT([&] { failed.wait_for(1ms); }, throws_with<batch_error>("code 7"));
  rt.submit(probe{runs.data()}, few);
  rt.submit(probe{runs.data()}, planned);
  rt.submit(probe{spare.data()}, large);  // which needs another launch
  const batch cancelled = rt.submit_n(count{runs.data()}, few.size());
  cancelled.cancel();
  rt.submit(probe{spare.data()}, large, {.high_priority = true});  // which relieves the one that is running
  std::this_thread::sleep_for(20ms);
  EXPECT_EQ(held.handle.running().size(), 2U);
  EXPECT_THAT(cancelled.running(), ::testing::IsEmpty());
  dropped.reset();
  orphan = {};
  EXPECT_FALSE(held.handle.ready()) << "some call waited for it";

  held.release();
  unblock();
  blocked = {};
  allocating = {};
  EXPECT_THROW(cancelled.wait(), batch_error);
  EXPECT_TRUE(all_equal(runs, 3));
}

using prompt_calls = backend_test;
WARPLOOM_TEST_ON_BOTH(prompt_calls);

TEST_P(prompt_calls, return_while_the_driver_holds_up_all_that_it_can) {
  in_own_process([&] {
    platform_script script;
    const auto hold = [&](auto&&...) { script.driver_is_held = true; };
    make_prompt_calls(GetParam(), script.knobs(), hold, [&] { script.driver_is_held = false; });
    EXPECT_GE(script.calls_held, 2U);  // the new buffer and the launch
  });
}

TEST_P(prompt_calls, include_running_when_a_unit_has_the_whole_of_the_only_block) {
  in_own_process([&] {
    auto rt = make_plain_runtime(settings(), {.blocks = 1});
    const shared_word gate{GetParam()};
    const auto runs = rt.make_buffer<u32>(1);
    const batch wide = rt.submit_n(count{.runs = runs.data(), .held = 1, .gate = gate.get(), .warps = 32}, 1);
    EXPECT_TRUE(eventually([&] { return wide.running().size() == 1; }));
    gate.set(1);
    EXPECT_TRUE(all_equal(runs, 1));
  });
}

TEST_P(prompt_calls, include_a_large_spill_of_high_priority_among_many_small_ones) {
  in_own_process([&] {
    const shared_word started{GetParam()};
    auto rt = make_plain_runtime(settings());
    const auto runs = rt.make_buffer<u32>(max_units / 16);
    const auto spill = [&](u32 bytes, u32 units, bool high_priority) {
      const spilling_count task{{.runs = runs.data(), .started = started.get(), .pause_ns = 1'000'000}, bytes};
      return rt.submit_n(task, units, {.overlap = true, .high_priority = high_priority});
    };
    const batch crowd = spill(1 << 20, static_cast<u32>(runs.size()), false);  // minutes of work
    started.await();
    std::this_thread::sleep_for(20ms);
    for (int round = 0; round < 5; ++round) spill(static_cast<u32>(rt.info().max_spill_bytes), 1, true).wait();
    EXPECT_FALSE(crowd.ready());
    crowd.cancel();
  });
}

using stuck_threads = backend_test;
WARPLOOM_TEST_ON(stuck_threads, backend::cuda);

TEST_P(stuck_threads, in_cuda_free_hold_no_prompt_call_up) {
  in_own_process([&] {
    void* memory = nullptr;
    ASSERT_CUDA(cudaMalloc(&memory, 1 << 22));
    make_prompt_calls(GetParam(), {}, [&](auto&&...) { ASSERT_CUDA(cudaFree(memory)); });
  });
}

TEST_P(stuck_threads, in_cuda_free_host_hold_no_prompt_call_up) {
  in_own_process([&] {
    void* memory = nullptr;
    ASSERT_CUDA(cudaMallocHost(&memory, 1 << 22));
    make_prompt_calls(GetParam(), {}, [&](auto&&...) { ASSERT_CUDA(cudaFreeHost(memory)); });
  });
}

TEST_P(stuck_threads, in_a_first_launch_hold_no_prompt_call_up) {
  in_own_process([&] {
    const owned_stream stream;
    make_prompt_calls(GetParam(), {}, [&](auto&&...) {
      wait_at_gate<1><<<1, 32, 0, stream.get()>>>(nullptr);
      ASSERT_CUDA(cudaStreamSynchronize(stream.get()));
    });
  });
}

constexpr int more_than_a_stream_holds = 3000;

TEST_P(stuck_threads, at_a_full_launch_queue_hold_no_prompt_call_up) {
  in_own_process([&] {
    const owned_stream stream;
    wait_at_gate<0><<<1, 32>>>(nullptr);
    make_prompt_calls(GetParam(), {}, [&](plain_runtime&, const held_batch& held, auto&&...) {
      for (int each = 0; each < more_than_a_stream_holds; ++each)
        wait_at_gate<0><<<1, 32, 0, stream.get()>>>(held.gate().get());
      ASSERT_CUDA(cudaStreamSynchronize(stream.get()));
    });
  });
}

TEST_P(stuck_threads, that_launch_on_a_full_stream_hold_no_prompt_call_up) {
  in_own_process([&] {
    const owned_stream stream;
    wait_at_gate<0><<<1, 32>>>(nullptr);
    const auto fill = [&](plain_runtime& rt, const held_batch& held, const plan<probe>& planned,
                          const buffer<u32>& runs) {
      // There is room for these, but not for as many launches as Warploom allows after them.
      for (int each = 0; each < 900; ++each) wait_at_gate<0><<<1, 32, 0, stream.get()>>>(held.gate().get());
      for (int each = 0; each < 300; ++each) rt.launch(probe{runs.data()}, planned, stream);
    };
    make_prompt_calls(GetParam(), {}, fill);
  });
}

}  // namespace
}  // namespace warploom::test
