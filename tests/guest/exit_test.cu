// The end of a process, and of a CUDA context.
#include <sys/wait.h>

#include "guest/own_process.cuh"

namespace warploom::test {
namespace {

class exits : public backend_test {
 protected:
  options resident() const { return {.backend = GetParam(), .idle_timeout = std::chrono::seconds::max()}; }

  /// Units of `pause` each, far more than the deadline leaves time for. `exit` must not free what they use.
  batch start_endless(plain_runtime& rt, std::chrono::nanoseconds pause = 100ms) const {
    static const auto& runs = *new buffer<u32>{rt.make_buffer<u32>(1 << 24)};
    static const auto& started = *new shared_word{GetParam()};
    const count task{.runs = runs.data(), .started = started.get(), .pause_ns = static_cast<u32>(pause.count())};
    batch made = rt.submit_n(task, runs.size());
    started.await();
    return made;
  }
};
WARPLOOM_TEST_ON_BOTH(exits);

/// A clean-up that waits in the driver for a batch, as that of a library which was loaded late does.
void wait_at_exit_for(const batch& running, platform_script& script) {
  static const auto& awaited = *new batch{running};
  static platform_script& driver = script;
  std::atexit([] {
    driver.driver_is_held = true;
    while (!awaited.ready()) std::this_thread::sleep_for(1ms);
    driver.driver_is_held = false;
  });
}

TEST_P(exits, cancel_the_batches_that_a_later_clean_up_waits_for) {
  in_own_process([&] {
    platform_script script;
    auto rt = make_plain_runtime(resident(), script.knobs());
    wait_at_exit_for(start_endless(rt), script);
    std::exit(0);
  });
}

TEST_P(exits, let_a_static_runtime_finish_however_long_a_clean_up_waits) {
  in_own_process([&] {
    static auto& script = *new platform_script;
    static plain_runtime rt = make_plain_runtime(resident(), script.knobs());
    static const auto runs = rt.make_buffer<u32>(1);
    std::atexit([] {
      if (!all_equal(runs, 16)) std::_Exit(1);
    });
    batch last;
    for (int each = 0; each < 16; ++each) last = rt.submit_n(count{.runs = runs.data(), .pause_ns = 100'000'000}, 1);
    wait_at_exit_for(last, script);
    std::exit(0);
  });
}

TEST_P(exits, end_a_process_whose_other_threads_go_on_submitting) {
  for (u32 round = 0; round < scaled(10, 2); ++round) {
    in_own_process([&] {
      auto rt = make_plain_runtime(settings());
      std::atomic<u32> rounds = 0;
      const auto submit_for_ever = [&](u32 size) {
        for (const std::vector<probe_unit> units = random_units(size, 1, 5000);; ++rounds) {
          const auto runs = rt.make_buffer<u32>(size);
          size == 40 ? rt.launch(probe{runs.data()}, rt.make_plan(probe{}, units)).wait()
                     : rt.submit(probe{runs.data()}, units).wait();
        }
      };
      for (const u32 size : {1U, 2U, 40U, 100U, 600U}) std::thread{submit_for_ever, size}.detach();
      while (rounds < 10 + round) std::this_thread::yield();
      std::exit(0);
    });
  }
}

TEST_P(exits, of_a_forked_child_leave_the_parents_static_runtime_alone) {
#ifdef __SANITIZE_ADDRESS__
  setenv("ASAN_OPTIONS", "detect_leaks=0", 1);  // what the parent's threads hold is lost to the child
#endif
  in_own_process([&] {
    static plain_runtime rt = make_plain_runtime(resident());
    static const auto runs = rt.make_buffer<u32>(100);
    static const batch earlier = rt.submit_n(count{runs.data()}, 100);
    if (const pid_t child = fork(); child != 0) {
      int status = -1;
      ASSERT_EQ(waitpid(child, &status, 0), child);
      EXPECT_EQ(status, 0);
      rt.submit_n(count{runs.data()}, 100);
      EXPECT_TRUE(all_equal(runs, 2));
    } else {
      start_deadline();
      EXPECT_THAT([] { rt.submit_n(count{runs.data()}, 100); }, throws_with("forked"));
    }
  });
}

TEST_P(exits, after_a_reset_are_quiet_and_other_calls_name_it) {
  in_own_process([&] {
    for (u32 round = 0; round < scaled(4, 1); ++round) {
      platform_script script;
      std::optional rt =
          make_plain_runtime(settings(), {.wrap_platform = script.knobs().wrap_platform, .pool_mapped = round != 1});
      const double before = on_gpu() ? used_device_mebibytes() : 0;
      {
        const auto kept = rt->make_buffer<char>(scaled(1 << 30, 1));
        const auto planned = rt->make_plan(probe{}, random_units(600, 1, 100));
        auto runs = rt->make_buffer<u32>(scaled(100 << 20, 600));
        const batch launched = rt->launch(probe{runs.data()}, planned);
        const batch last = rt->submit_n(count{.runs = runs.data(), .pause_ns = 20'000'000}, 2, {.track_units = true});
        if (round != 1) runs = {};  // which is released as the reset goes ahead
        if (on_gpu()) {
          ASSERT_CUDA(cudaDeviceReset());
        } else {
          rt->park();
          script.was_reset = true;
        }
        EXPECT_THAT([&] { rt->submit_n(count{}, 1); }, throws_with("cudaDeviceReset"));
        EXPECT_THAT([&] { kept.to_host(); }, throws_with("cudaDeviceReset"));
        last.cancel();
        if (round % 2 == 0) rt.reset();
      }
      auto next = make_plain_runtime(settings());
      rt.reset();
      EXPECT_TRUE(runs_once(next, random_units(2000, 1, 5000)));
      EXPECT_EQ(script.device_bytes + script.pinned_bytes, 0U);
      if (on_gpu()) {
        EXPECT_LT(used_device_mebibytes() - before, 200);
      }
    }
  });
}

using late_libraries = exits;
WARPLOOM_TEST_ON(late_libraries, backend::cuda);

void use_another_cuda_library() { ASSERT_TRUE(load_from_plugin<bool()>("first_plugin", "run_kernel")()); }

TEST_P(late_libraries, do_not_hang_an_exit_past_an_idle_runtime) {
  in_own_process([&] {
    auto rt = make_plain_runtime(resident());
    use_another_cuda_library();
    EXPECT_TRUE(runs_once(rt, random_units(10, 1, 100)));
    exit_with_result();
  });
}

TEST_P(late_libraries, do_not_hang_an_exit_past_a_busy_runtime_from_a_thread_that_never_used_it) {
  in_own_process([&] {
    auto rt = make_plain_runtime(settings());
    use_another_cuda_library();
    start_endless(rt);
    const std::jthread stranger{[] { std::exit(0); }};
  });
}

TEST_P(late_libraries, do_not_hang_an_exit_past_a_unit_that_never_ends) {
  in_own_process([&] {
    auto rt = make_plain_runtime(settings());
    use_another_cuda_library();
    const held_batch held{rt, GetParam()};
    alarm(30);  // before the unit gives up
    std::exit(0);
  });
}

}  // namespace
}  // namespace warploom::test
