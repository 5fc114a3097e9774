// Every public call at random, among other users of the GPU. WARPLOOM_MIX_SECONDS and WARPLOOM_MIX_SEED vary it.
#include "guest/mixer.cuh"

namespace warploom::test {
namespace {

u32 chosen_seed() { return std::stoul(setting("WARPLOOM_MIX_SEED", "1")); }

/// Threads that allocate, free, capture and launch until they are destroyed.
std::vector<std::jthread> start_other_users() {
  std::vector<std::jthread> others;
  const auto repeat = [&](auto work) {
    others.emplace_back([work](const std::stop_token& stop) {
      const owned_stream stream;
      for (; !stop.stop_requested() && !::testing::Test::HasFailure(); std::this_thread::sleep_for(3ms))
        work(stream.get());
    });
  };
  repeat([](cudaStream_t) {
    const beside_captures relaxed;
    void* memory = nullptr;
    ASSERT_CUDA(cudaMalloc(&memory, 8 << 20));
    ASSERT_CUDA(cudaFree(memory));
    ASSERT_CUDA(cudaMallocHost(&memory, 1 << 20));
    ASSERT_CUDA(cudaFreeHost(memory));
  });
  repeat([](cudaStream_t stream) {
    const beside_captures relaxed;
    for (int each = 0; each < 10; ++each) wait_at_gate<0><<<1000, 256, 0, stream>>>(nullptr);
    ASSERT_CUDA(cudaStreamSynchronize(stream));
  });
  repeat([](cudaStream_t stream) {
    cudaGraph_t graph = nullptr;
    ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    wait_at_gate<0><<<1, 32, 0, stream>>>(nullptr);
    std::this_thread::sleep_for(3ms);
    ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
    ASSERT_CUDA(cudaGraphDestroy(graph));
  });
  return others;
}

using mix = backend_test;
WARPLOOM_TEST_ON_BOTH(mix);

TEST_P(mix, from_eight_threads_on_two_runtimes_accounts_for_each_unit_in_flat_memory) {
  in_own_process([&] {
    constexpr u32 threads = 8;
    const std::chrono::milliseconds length{1000 * std::stoul(setting("WARPLOOM_MIX_SECONDS", "4"))};
    const u32 seed = chosen_seed();
    platform_script script;
    auto plain = make_plain_runtime(settings(), script.knobs());
    auto other = make_graph_runtime(settings(), script.knobs());
    const std::vector<owned_stream> streams(scaled(threads, 0));
    std::atomic<u64> units = 0;
    std::atomic<u64> batches = 0;
    const auto take_part = [&](const std::stop_token& stop, u32 thread) {
      mixer calls{plain, other, on_gpu() ? streams[thread].get() : nullptr, seed * threads + thread};
      do {
        calls.step();
      } while (!stop.stop_requested() && !HasFailure());
      calls.finish();
      units += calls.units_run;
      batches += calls.batches;
    };
    const auto in_use = [&] {
      if (!on_gpu()) return std::array{script.device_bytes / mebibyte, script.pinned_bytes / mebibyte};
      const beside_captures relaxed;
      return std::array{used_device_mebibytes(), resident_mebibytes()};
    };

    std::vector<std::jthread> crowd = on_gpu() ? start_other_users() : std::vector<std::jthread>{};
    for (u32 thread = 0; thread < threads; ++thread) crowd.emplace_back(take_part, thread);
    std::this_thread::sleep_for(length / 4);
    const auto warm = in_use();
    std::this_thread::sleep_for(length * 3 / 4);
    const auto last = in_use();
    for (std::jthread& each : crowd) each.request_stop();
    crowd.clear();

    std::cout << units << " units ran in " << batches << " batches; device memory " << warm[0] << " MiB, then "
              << last[0] << "; host memory " << warm[1] << ", then " << last[1] << '\n';
    EXPECT_GE(batches, threads);
    // A pool grows 32 MiB at a time.
    for (std::size_t kind = 0; kind < warm.size(); ++kind) EXPECT_LE(last[kind], warm[kind] + 100);
  });
}

/// Runs the mix from some threads, while another kernel holds all but two SMs.
void mix_beside_a_long_kernel(u32 threads, bool followed) {
  const shared_word gate{backend::cuda};
  const shared_word started{backend::cuda};
  auto plain = make_plain_runtime({});
  auto other = make_graph_runtime({});
  plan_graph(other, count{}, {0, 1}, {{0, 1}});  // the first loads a kernel
  const std::vector<owned_stream> streams(threads);
  const owned_stream others;
  int bytes = 0;
  ASSERT_CUDA(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
  ASSERT_CUDA(cudaFuncSetAttribute(wait_at_gate<0>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  wait_at_gate<0><<<plain.info().sm_count - 2, 1024, bytes, others.get()>>>(gate.get(), started.get());
  if (followed) wait_at_gate<0><<<1, 32, 0, others.get()>>>(nullptr);
  started.await();

  std::vector<std::jthread> crowd(threads);
  for (u32 thread = 0; thread < threads; ++thread) {
    crowd[thread] = std::jthread{[&, thread] {
      mixer calls{plain, other, streams[thread].get(), chosen_seed() * threads + thread};
      for (u32 step = 0; step < 600 / threads; ++step) calls.step();
      calls.finish();
    }};
  }
  crowd.clear();
  EXPECT_EQ(cudaStreamQuery(others.get()), cudaErrorNotReady) << "the mix waited for that kernel";
  gate.set(1);
}

using crowded_gpu = backend_test;
WARPLOOM_TEST_ON(crowded_gpu, backend::cuda);

TEST_P(crowded_gpu, runs_the_mix_on_the_two_sms_that_another_kernel_leaves) {
  in_own_process([] { mix_beside_a_long_kernel(8, false); });
}

// What waits behind that kernel blocks a hardware queue, which busy streams must share once there are no others.
TEST_P(crowded_gpu, does_so_with_more_behind_that_kernel_while_each_busy_stream_has_a_hardware_queue) {
  in_own_process([] { mix_beside_a_long_kernel(1, true); });
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 1);
  in_own_process([] { mix_beside_a_long_kernel(12, true); });
  unsetenv("CUDA_DEVICE_MAX_CONNECTIONS");
}

}  // namespace
}  // namespace warploom::test
