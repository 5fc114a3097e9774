// Other code in the process: plug-ins, captures, contexts and host functions.
#include <cuda.h>

#include <future>

#include "guest/own_process.cuh"

namespace warploom::test {
namespace {

class neighbours : public backend_test {
 protected:
  /// Calls `work` as a host function on a stream, and waits for it.
  template <class Work>
  void in_host_function(Work work) const {
    if (on_gpu()) {
      const owned_stream stream;
      ASSERT_CUDA(cudaLaunchHostFunc(stream.get(), [](void* given) { (*static_cast<Work*>(given))(); }, &work));
      ASSERT_CUDA(cudaStreamSynchronize(stream.get()));
    } else {
      const std::jthread driver{[&] { in_fake_callback = true, work(); }};
    }
  }
};
WARPLOOM_TEST_ON_BOTH(neighbours);

TEST_P(neighbours, that_each_link_warploom_with_hidden_visibility_both_run) {
  for (const int scope : {RTLD_GLOBAL, RTLD_LOCAL}) {
    in_own_process([&] {
      using run_units = unsigned(backend, unsigned);
      auto* const first = load_from_plugin<run_units>("first_plugin", "run_units", scope);
      auto* const second = load_from_plugin<run_units>("second_plugin", "run_units", scope);
      for (auto* const run : {first, second, first}) EXPECT_EQ(run(GetParam(), 20), 20 * 63 * 32);
    });
  }
}

TEST_P(neighbours, may_wait_and_drop_handles_in_a_host_function_and_other_calls_name_it) {
  in_own_process([&] {
    static platform_script script;
    {
      std::optional rt = make_plain_runtime(settings(), script.knobs());
      const auto runs = rt->make_buffer<u32>(2);
      auto dropped = rt->make_buffer<u32>(1000);
      const batch slow = rt->submit_n(count{.runs = runs.data(), .pause_ns = 100'000'000}, 2);
      in_host_function([&] {
        EXPECT_NO_THROW(slow.wait());
        dropped = {};
        EXPECT_THAT([&] { runs.to_host(); }, throws_with("host function"));
        EXPECT_THAT([&] { rt->make_buffer<u32>(1); }, throws_with("host function"));
        EXPECT_THAT([&] { rt->park(); }, throws_with("host function"));
        std::this_thread::sleep_for(20ms);  // so that the next batch must wake the kernel
        EXPECT_NO_THROW(rt->submit_n(count{runs.data()}, 2, {.wait_for_stream = false}).wait());
      });
      EXPECT_TRUE(all_equal(runs, 2));
      rt->submit_n(count{runs.data()}, 2);
      in_host_function([&] { rt.reset(); });
      EXPECT_TRUE(all_equal(runs, 3));
    }
    EXPECT_TRUE(eventually([] { return script.device_bytes + script.pinned_bytes == 0; }));
  });
}

TEST_P(neighbours, that_wait_in_a_host_function_for_a_batch_behind_it_are_refused_by_name) {
  in_own_process([&] {
    platform_script script;
    if (!on_gpu()) script.style = launch_style::when_asked;
    script.hold_launches = true;
    auto rt = make_plain_runtime(settings(), script.knobs());
    const auto runs = rt.make_buffer<u32>(2);
    std::promise<batch> behind;
    auto wait = [&] {
      const batch stuck = behind.get_future().get();
      EXPECT_THAT([&] { stuck.wait(); }, throws_with("host function"));
    };
    if (on_gpu()) {
      ASSERT_CUDA(cudaLaunchHostFunc(nullptr, [](void* given) { (*static_cast<decltype(wait)*>(given))(); }, &wait));
    }
    behind.set_value(rt.submit_n(count{runs.data()}, 2));
    if (!on_gpu()) in_host_function(wait);
    script.hold_launches = false;
    EXPECT_TRUE(all_equal(runs, 1));
  });
}

using cuda_neighbours = neighbours;
WARPLOOM_TEST_ON(cuda_neighbours, backend::cuda);

TEST_P(cuda_neighbours, keep_their_capture_through_the_whole_life_of_a_runtime) {
  in_own_process([&] {
    const owned_stream stream;
    wait_at_gate<0><<<1, 32>>>(nullptr);
    for (const bool pool_mapped : {true, false}) {
      cudaGraph_t graph = nullptr;
      ASSERT_CUDA(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
      wait_at_gate<0><<<1, 32, 0, stream.get()>>>(nullptr);
      std::jthread other{[&] {
        auto rt = make_plain_runtime(settings(), {.pool_mapped = pool_mapped});
        const std::vector<probe_unit> units = random_units(2000, 1, 5000);
        EXPECT_TRUE(runs_once(rt, units));
        const auto runs = rt.make_buffer<u32>(20 << 20);
        rt.launch(probe{runs.data()}, rt.make_plan(probe{}, units));
      }};
      other.join();
      EXPECT_EQ(cudaStreamEndCapture(stream.get(), &graph), cudaSuccess) << pool_mapped;
    }
  });
}

template <class Function>
Function* from_driver(const char* name) {
  void* address = nullptr;
  EXPECT_EQ(cudaGetDriverEntryPointByVersion(name, &address, 11030, cudaEnableDefault), cudaSuccess);
  return reinterpret_cast<Function*>(address);
}

CUcontext current_context() {
  CUcontext current = nullptr;
  EXPECT_EQ(from_driver<CUresult(CUcontext*)>("cuCtxGetCurrent")(&current), CUDA_SUCCESS);
  return current;
}

TEST_P(cuda_neighbours, with_no_context_are_left_with_none) {
  in_own_process([&] {
    auto rt = make_plain_runtime(settings());
    const std::jthread fresh{[&] {
      EXPECT_TRUE(runs_once(rt, random_units(2000, 1, 5000)));
      EXPECT_EQ(current_context(), nullptr);
    }};
  });
}

TEST_P(cuda_neighbours, with_a_context_of_their_own_submit_after_its_streams) {
  in_own_process([&] {
    auto rt = make_plain_runtime(settings());
    const auto runs = rt.make_buffer<u32>(5);
    const auto planned = rt.make_plan(probe{}, random_units(5, 1, 100));
    CUcontext own = nullptr;
    ASSERT_EQ((from_driver<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate")(&own, 0, 0)), CUDA_SUCCESS);
    const shared_word gate{GetParam()};
    const owned_stream stream;
    EXPECT_TRUE(runs_once(rt, random_units(2000, 1, 5000)));
    for (const cudaStream_t busy : {cudaStream_t{}, stream.get()}) {
      gate.set(0);
      wait_at_gate<0><<<1, 32, 0, busy>>>(gate.get());
      const batch later = rt.submit_n(count{runs.data()}, 5, {.stream = busy});
      EXPECT_FALSE(later.wait_for(100ms));
      gate.set(1);
      later.wait();
      EXPECT_THAT([&] { rt.launch(probe{runs.data()}, planned, busy); }, throws_with("another CUDA context"));
    }
    EXPECT_TRUE(all_equal(runs, 2));
    EXPECT_EQ(current_context(), own);

    auto inside = make_plain_runtime(settings());
    const auto more = inside.make_buffer<u32>(5);
    inside.launch(probe{more.data()}, inside.make_plan(probe{}, random_units(5, 1, 100)), stream);
    EXPECT_TRUE(all_equal(more, 1));
    ASSERT_CUDA(cudaGetLastError());
  });
}

}  // namespace
}  // namespace warploom::test
