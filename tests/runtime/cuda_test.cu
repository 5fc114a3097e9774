// A live runtime among a program's other CUDA work.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

#include <numeric>
#include <random>
#include <thread>

#include "support/tasks.cuh"

namespace warploom::test {
namespace {

using among_cuda = backend_test;
WARPLOOM_TEST_ON(among_cuda, backend::cuda);

/// Each `Copy` is a kernel of its own, which CUDA loads at its first launch.
template <int Copy>
__global__ void add_slowly(u32* values, u32 amount, u32 pause_ns) {
  for (const u64 end = detail::nanoseconds() + pause_ns; detail::nanoseconds() < end;) continue;
  values[blockIdx.x * blockDim.x + threadIdx.x] += amount;
}

TEST_P(among_cuda, a_copy_from_pageable_memory_is_never_read_stale) {
  auto rt = make_plain_runtime(settings());
  constexpr u32 most = 16384;
  const auto input = rt.make_buffer<u32>(most);
  const auto output = rt.make_buffer<u32>(most);
  std::vector<u32> seen(most);
  for (u32 round = 1; round <= 10'000; ++round) {
    const u32 size = round % 3 == 0 ? most : round % 3 == 1 ? 256 : 32;
    const std::vector<u32> values(size, round);
    ASSERT_CUDA(cudaMemcpy(input.data(), values.data(), size * sizeof(u32), cudaMemcpyHostToDevice));
    rt.submit_n(shift{input.data(), output.data(), size}, size / 32).wait();
    ASSERT_CUDA(cudaMemcpy(seen.data(), output.data(), size * sizeof(u32), cudaMemcpyDeviceToHost));
    ASSERT_EQ(std::count(seen.begin(), seen.begin() + size, round + 1), size) << "round " << round;
  }
}

template <int Copy>
void make_blocking_calls(plain_runtime& rt) {
  const auto wake = [&] { ASSERT_TRUE(runs_once(rt, random_units(50, 1, 9000))); };
  void* memory = nullptr;
  ASSERT_CUDA(cudaMalloc(&memory, 1 << 20));
  wake();
  add_slowly<Copy><<<1, 32>>>(static_cast<u32*>(memory), 0, 0);
  ASSERT_CUDA(cudaStreamSynchronize(nullptr));
  wake();
  ASSERT_CUDA(cudaFree(memory));
  ASSERT_CUDA(cudaMallocHost(&memory, 1 << 20));
  wake();
  ASSERT_CUDA(cudaFreeHost(memory));
  wake();
  ASSERT_CUDA(cudaDeviceSynchronize());
  wake();
  const thrust::device_vector<int> ones(1000, 1);
  EXPECT_EQ(thrust::reduce(ones.begin(), ones.end()), 1000);
  wake();
}

TEST_P(among_cuda, blocking_calls_return_beside_an_idle_runtime) {
  auto rt = make_plain_runtime(settings());
  make_blocking_calls<1>(rt);
}

TEST_P(among_cuda, blocking_calls_return_under_steady_load) {
  for (const bool overlap : {false, true}) {
    auto rt = make_plain_runtime(settings());
    const auto runs = rt.make_buffer<u32>(100);
    std::atomic<u32> batches = 0;
    std::jthread load{[&](const std::stop_token& stop) {
      for (batch previous; !stop.stop_requested(); ++batches) {
        std::exchange(previous, rt.submit_n(count{runs.data()}, 100, {.wait_for_stream = false, .overlap = overlap}))
            .wait();
      }
    }};
    while (batches == 0) std::this_thread::yield();
    overlap ? make_blocking_calls<2>(rt) : make_blocking_calls<3>(rt);
    load = {};
    EXPECT_TRUE(all_equal(runs, batches));
  }
}

TEST_P(among_cuda, blocking_calls_return_while_large_batches_meet_the_moment_of_parking) {
  constexpr std::chrono::nanoseconds idle = 20us;
  constexpr u32 submits = 20'000;
  auto rt = make_plain_runtime({.idle_timeout = idle});
  const std::vector<probe_unit> units = random_units(600, 1, 5000);
  const auto runs = rt.make_buffer<u32>(units.size());
  std::jthread blocking{[](const std::stop_token& stop) {
    for (void* memory = nullptr; !stop.stop_requested(); std::this_thread::sleep_for(200us)) {
      ASSERT_CUDA(cudaMalloc(&memory, 1 << 20));
      ASSERT_CUDA(cudaFree(memory));
    }
  }};
  std::mt19937 random{1};
  for (u32 round = 0; round < submits; ++round) {
    rt.submit(probe{runs.data()}, units, {.wait_for_stream = false}).wait();
    const auto until = std::chrono::steady_clock::now() + idle * (random() % 150) / 100;
    while (std::chrono::steady_clock::now() < until) continue;
  }
  blocking = {};
  EXPECT_TRUE(all_equal(runs, submits));
}

TEST_P(among_cuda, producer_batch_and_consumer_do_not_wait_out_an_unlimited_timeout) {
  const owned_stream own;
  auto rt = make_plain_runtime({.idle_timeout = std::chrono::seconds::max()});
  for (const cudaStream_t stream : {cudaStream_t{}, cudaStreamLegacy, cudaStreamPerThread, own.get()}) {
    const auto first = rt.make_buffer<u32>(1024);
    const auto second = rt.make_buffer<u32>(1024);
    for (u32 round = 1; round <= 20; ++round) {
      add_slowly<0><<<32, 32, 0, stream>>>(first.data(), 1, round % 2 * 200'000);
      if (round % 4 == 0) ASSERT_CUDA(cudaStreamSynchronize(stream));
      rt.submit_n(shift{first.data(), second.data(), 1024}, 32, {.stream = stream}).wait();
      add_slowly<0><<<32, 32, 0, stream>>>(second.data(), 100, 0);
      ASSERT_CUDA(cudaStreamSynchronize(stream));
      ASSERT_TRUE(all_equal(second, round + 101));
    }
  }
}

TEST_P(among_cuda, spare_sms_run_a_kernel_in_mid_batch) {
  const shared_word gate{backend::cuda};
  const shared_word started{backend::cuda};
  auto rt = make_plain_runtime({.spare_sms = 4});
  EXPECT_EQ(rt.info().blocks, rt.info().sm_count - 4);
  const auto runs = rt.make_buffer<u32>(32);
  add_slowly<0><<<1, 32>>>(runs.data(), 0, 0);  // loads it
  const batch stuck =
      rt.submit_n(count{.runs = runs.data(), .held = 32, .gate = gate.get(), .started = started.get()}, 32);
  started.await();
  add_slowly<0><<<1, 32>>>(runs.data(), 10, 0);
  ASSERT_CUDA(cudaStreamSynchronize(nullptr));
  EXPECT_FALSE(stuck.ready());
  gate.set(1);
  EXPECT_TRUE(all_equal(runs, 11));
}

TEST_P(among_cuda, launch_is_ordered_on_its_stream_and_replays_in_a_graph) {
  const owned_stream stream;
  auto rt = make_plain_runtime(settings());
  const auto first = rt.make_buffer<u32>(1024);
  const auto second = rt.make_buffer<u32>(1024);
  std::vector<u32> rows(32);
  std::iota(rows.begin(), rows.end(), 0);
  const auto enqueue = [&] {
    add_slowly<0><<<32, 32, 0, stream.get()>>>(first.data(), 1, 50'000);
    const batch launched = rt.launch(shift{first.data(), second.data(), 1024}, rt.make_plan(shift{}, rows), stream);
    add_slowly<0><<<32, 32, 0, stream.get()>>>(second.data(), 100, 0);
    return launched;
  };
  for (int round = 0; round < 300; ++round) enqueue();
  ASSERT_CUDA(cudaStreamSynchronize(stream.get()));
  EXPECT_TRUE(all_equal(second, 401));

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_CUDA(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
  EXPECT_THAT([&] { rt.submit_n(count{}, 1, {.stream = stream}); }, throws_with("captured", "launch"));
  const batch captured = enqueue();
  const batch failing =
      rt.launch(probe{first.data()}, rt.make_plan(probe{}, std::vector<probe_unit>{{.fail_with = 4}}), stream);
  ASSERT_CUDA(cudaStreamEndCapture(stream.get(), &graph));
  ASSERT_CUDA(cudaGraphInstantiate(&replay, graph));
  ASSERT_CUDA(cudaGraphDestroy(graph));
  const auto reuses_freed_memory = rt.make_buffer<u32>(1024);
  for (int round = 0; round < 10; ++round) ASSERT_CUDA(cudaGraphLaunch(replay, stream.get()));
  ASSERT_CUDA(cudaStreamSynchronize(stream.get()));
  EXPECT_EQ(second.to_host()[0], 411);
  EXPECT_NO_THROW(captured.wait());
  EXPECT_THAT(failing.failures(), ::testing::ElementsAre(failure{0, 4}));
  ASSERT_CUDA(cudaGraphExecDestroy(replay));
}

TEST_P(among_cuda, one_plan_launches_on_several_streams_at_once) {
  const owned_stream streams[4];
  auto rt = make_plain_runtime(settings());
  const auto runs = rt.make_buffer<u32>(3000);
  const auto planned = rt.make_plan(probe{}, random_units(3000, 1, half_the_arena(rt), 32));
  for (int round = 0; round < 40; ++round) rt.launch(probe{runs.data()}, planned, streams[round % 4]);
  EXPECT_TRUE(all_equal(runs, 40));
}

TEST_P(among_cuda, another_thread_captures_graphs_meanwhile) {
  const owned_stream stream;
  auto rt = make_plain_runtime(settings());
  const auto values = rt.make_buffer<u32>(32);
  const std::jthread capturer{[&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      cudaGraph_t graph = nullptr;
      ASSERT_CUDA(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
      add_slowly<0><<<1, 32, 0, stream.get()>>>(values.data(), 1, 0);
      std::this_thread::sleep_for(300us);
      ASSERT_CUDA(cudaStreamEndCapture(stream.get(), &graph));
      ASSERT_CUDA(cudaGraphDestroy(graph));
    }
  }};
  for (u32 round = 0; round < 100; ++round) {
    ASSERT_TRUE(runs_once(rt, random_units(round * 50, round, 30'000)));
    if (round % 10 == 0) rt.park();
  }
}

TEST_P(among_cuda, running_out_of_device_memory_leaves_the_runtime_usable) {
  auto rt = make_plain_runtime(settings());
  std::size_t free = 0;
  std::size_t total = 0;
  ASSERT_CUDA(cudaMemGetInfo(&free, &total));
  EXPECT_THAT([&] { rt.make_buffer<char>(total - (1 << 20)); }, throws_with("out of device memory"));
  ASSERT_CUDA(cudaGetLastError());
  EXPECT_TRUE(runs_once(rt, random_units(5000, 1, 30'000)));
}

/// Not a `backend_test`, whose set-up would start CUDA in the child before the variables are set.
TEST(blocking_launches_on_cuda, end_even_with_an_unlimited_timeout) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  if (!::testing::internal::InDeathTestChild() && !gpu_available()) GTEST_SKIP() << "no GPU";
  const auto program = [] {
    start_deadline();
    setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 1);
    auto rt = make_plain_runtime({.idle_timeout = std::chrono::seconds::max()});
    for (u32 round = 0; round < 5; ++round) {
      if (!runs_once(rt, random_units(round * 400, round, 30'000, 4))) std::exit(1);
    }
    std::exit(0);
  };
  EXPECT_EXIT(program(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace warploom::test
