// `launch` in each form, and counts that lie on the device.
#include <thread>

#include "runtime/fake_platform.hpp"
#include "support/tasks.cuh"

namespace warploom::test {
namespace {

using launch_forms = backend_test;
WARPLOOM_TEST_ON_BOTH(launch_forms);

TEST_P(launch_forms, run_each_unit_once_in_every_form) {
  for (const bool never_deal : {false, true}) {
    platform_script script;
    detail::tuning knobs = script.knobs();
    knobs.never_deal = never_deal;
    auto rt = make_plain_runtime(settings(), knobs);
    for (const u32 size : {0U, 1U, 3U, 64U, scaled(700, 513), scaled(9000, 0), scaled(300'000, 0)}) {
      const u32 most_bytes = on_gpu() || size < 100 ? 20'000 : 2500;
      const auto units = with_auto_warps(random_units(size, size, most_bytes, 1, size % 2 * 1000));
      const auto runs = rt.make_buffer<u32>(size);
      const auto on_device = rt.make_buffer(units);
      const auto offsets = rt.make_buffer(offsets_of(units));
      const probe task{runs.data()};
      rt.launch(task, units);
      rt.launch(task, rt.make_plan(task, units));
      rt.launch(task, device_units<probe_unit>{on_device.data(), size, {most_bytes, auto_warps, 1000}});
      const batch last =
          rt.launch(row_probe{runs.data(), offsets.data()}, device_indices{size, {most_bytes, auto_warps}});
      EXPECT_TRUE(all_equal(runs, 4)) << size << " units";
      EXPECT_EQ(last.progress(), size);
    }
    EXPECT_EQ(script.launches, 0) << "the resident kernel ran some";
    EXPECT_EQ(script.piece_launches == 0, never_deal);
  }
}

TEST_P(launch_forms, run_units_that_are_all_of_one_odd_or_full_width) {
  auto rt = make_plain_runtime(settings());
  for (const int warps : {1, 3, 11, 32}) {
    for (const u32 size : {5U, scaled(400, 12), scaled(3000, warps == 3 ? 513 : 2)}) {
      std::vector<probe_unit> units = random_units(size, warps, 1500);
      for (probe_unit& each : units) each.warps = warps;
      const auto runs = rt.make_buffer<u32>(size);
      rt.launch(probe{runs.data()}, units);
      EXPECT_TRUE(all_equal(runs, 1)) << size << " units of " << warps << " warps";
    }
  }
}

TEST_P(launch_forms, run_units_beyond_a_wrong_bound_and_name_those_beyond_the_limits) {
  auto rt = make_plain_runtime(settings());
  const auto limit = static_cast<u32>(rt.info().max_shared_bytes);
  auto units = random_units(scaled(5000, 40), 1, limit, 32);
  units[1].bytes = limit;
  units[2].bytes = limit + 1;
  units[3].warps = 33;
  units[4].fail_with = 6;
  const auto on_device = rt.make_buffer(units);
  const auto runs = rt.make_buffer<u32>(units.size());
  const demand bounds[] = {{}, {64}, {64, auto_warps}, {limit, auto_warps}, {900, 4}};
  for (const demand& most : bounds) {
    const batch wrong = rt.launch(probe{runs.data()}, device_units<probe_unit>{on_device.data(), units.size(), most});
    EXPECT_THAT(wrong.failures(), ::testing::ElementsAre(failure{2, failure::demand_too_large},
                                                         failure{3, failure::demand_too_large}, failure{4, 6}));
  }
  std::vector<u32> expected(units.size(), std::size(bounds));
  expected[2] = expected[3] = 0;
  EXPECT_EQ(runs.to_host(), expected);

  units[3].warps = 1;
  units[4].fail_with = 0;
  const auto spilling = rt.make_buffer(units);
  const auto more_runs = rt.make_buffer<u32>(units.size());
  rt.launch(spilling_probe{more_runs.data()}, device_units<probe_unit>{spilling.data(), units.size(), {64}}).wait();
  EXPECT_TRUE(all_equal(more_runs, 1));
}

TEST_P(launch_forms, bin_more_units_than_their_blocks_have_threads) {
  auto rt = make_plain_runtime(settings(), {.blocks = 1});
  const auto runs = rt.make_buffer<u32>(2500);
  rt.launch(count{runs.data()}, device_indices{runs.size(), {1}});
  EXPECT_TRUE(all_equal(runs, 1));
}

TEST_P(launch_forms, refuse_a_host_unit_by_name_and_stay_usable) {
  auto rt = make_plain_runtime(settings());
  for (const u32 size : {9U, 600U}) {
    auto units = random_units(size, 1, 100);
    const auto runs = rt.make_buffer<u32>(size);
    units[7].warps = 33;
    EXPECT_THAT([&] { rt.launch(probe{runs.data()}, units); }, throws_with("unit 7 "));
    units[7].warps = 1;
    rt.launch(probe{runs.data()}, units);
    EXPECT_TRUE(all_equal(runs, 1));
  }
}

TEST_P(launch_forms, show_a_stuck_unit_and_drop_what_is_cancelled_behind_it) {
  const shared_word gate{GetParam()};
  const shared_word started{GetParam()};
  auto rt = make_plain_runtime(settings());
  const auto runs = rt.make_buffer<u32>(4);
  const std::vector<u32> units{0, 1, 2, 3};
  const batch stuck =
      rt.launch(count{.runs = runs.data(), .held = 1, .gate = gate.get(), .started = started.get()}, units);
  const batch dropped = rt.launch(count{runs.data()}, units);
  const batch kept = rt.launch(count{runs.data()}, units);
  started.await();
  while (stuck.running().size() != 1) std::this_thread::sleep_for(1ms);
  EXPECT_EQ(stuck.running().at(0).unit, 0);
  dropped.cancel();
  std::this_thread::sleep_for(100ms);
  gate.set(1);
  EXPECT_THAT([&] { dropped.wait(); }, throws_with<batch_error>("cancelled after 0 of its 4 units"));
  for (int lap = 0; lap < 300 && on_gpu(); ++lap) rt.launch(count{runs.data()}, units).wait();
  EXPECT_TRUE(all_equal(runs, on_gpu() ? 302 : 2));
}

class counts_on_device : public backend_test {
 protected:
  /// Calls `check` with a way to start a batch: by `submit`, by a launch of pieces, and by one of the worker.
  template <class Check>
  void in_each_way(Check check) {
    auto rt = make_plain_runtime(settings());
    check(rt, [&](const auto& task, const auto& units) { return rt.submit(task, units); });
    check(rt, [&](const auto& task, const auto& units) { return rt.launch(task, units); });
    auto other = make_plain_runtime(settings(), {.never_deal = true});
    check(other, [&](const auto& task, const auto& units) { return other.launch(task, units); });
  }
};
WARPLOOM_TEST_ON_BOTH(counts_on_device);

TEST_P(counts_on_device, run_that_many_units_be_it_none_or_all) {
  const u32 bound = scaled(6000, 30);
  const auto units = with_auto_warps(random_units(bound, 1, 9000));
  in_each_way([&](plain_runtime& rt, auto start) {
    const auto on_device = rt.make_buffer(units);
    const auto offsets = rt.make_buffer(offsets_of(units));
    for (const u32 size : {0U, 1U, bound / 3, bound}) {
      const auto runs = rt.make_buffer<u32>(bound);
      const auto counter = rt.make_buffer(std::vector{size});
      const demand most{9000, auto_warps};
      const batch first =
          start(probe{runs.data()}, device_units<probe_unit>{on_device.data(), bound, most, counter.data()});
      // Its units zero the count while others have yet to start.
      const batch second =
          start(row_probe{runs.data(), offsets.data(), counter.data()}, device_indices{bound, most, counter.data()});
      second.wait();
      std::vector<u32> expected(bound);
      std::fill_n(expected.begin(), size, 2);
      EXPECT_EQ(runs.to_host(), expected) << size << " units";
      EXPECT_EQ(first.progress(), size);
      EXPECT_EQ(second.progress(), size);
    }
  });
}

TEST_P(counts_on_device, are_read_after_the_batch_that_writes_them) {
  in_each_way([&](plain_runtime& rt, auto start) {
    const auto counter = rt.make_buffer<u32>(1);
    const auto runs = rt.make_buffer<u32>(5);
    for (int round = 0; round < 5; ++round) {
      start(count{counter.data()}, std::vector<u32>{0});
      start(count{runs.data()}, device_indices{5, {}, counter.data()});
    }
    EXPECT_THAT(runs.to_host(), ::testing::ElementsAre(5, 4, 3, 2, 1));
  });
}

TEST_P(counts_on_device, above_their_bound_fail_the_batch_by_name_and_run_nothing) {
  in_each_way([&](plain_runtime& rt, auto start) {
    const auto runs = rt.make_buffer<u32>(10);
    for (const auto& [size, bound] : {std::pair{11U, 10U}, {~0U, 10U}, {1U, 0U}}) {
      const auto counter = rt.make_buffer(std::vector{size});
      const batch refused = start(count{runs.data()}, device_indices{bound, {8}, counter.data()});
      EXPECT_THAT([&] { refused.wait(); }, throws_with<batch_error>("count_on_device was " + std::to_string(size),
                                                                    "bound of " + std::to_string(bound)));
      EXPECT_THAT(refused.failures(), ::testing::ElementsAre(failure{bound, failure::count_too_large}));
      EXPECT_EQ(refused.progress(), 0);
    }
    const auto* askew = reinterpret_cast<const u32*>(reinterpret_cast<const char*>(runs.data()) + 1);
    EXPECT_THAT([&] { start(count{}, device_indices{1, {}, askew}); }, throws_with("count_on_device", "aligned"));
    start(count{runs.data()}, device_indices{10, {8}}).wait();
    EXPECT_TRUE(all_equal(runs, 1));
  });
}

using captured_launches = backend_test;
WARPLOOM_TEST_ON(captured_launches, backend::cuda);

TEST_P(captured_launches, read_the_count_and_the_needs_afresh_and_keep_a_host_range) {
  constexpr u32 bound = 3000;
  const owned_stream stream;
  for (const bool never_deal : {false, true}) {
    auto rt = make_plain_runtime(settings(), {.never_deal = never_deal});
    const auto runs = rt.make_buffer<u32>(bound);
    const auto replays = rt.make_buffer<u32>(700);
    const auto offsets = rt.make_buffer<u32>(bound + 1);
    const auto counter = rt.make_buffer<u32>(1);
    const auto cleared = rt.make_buffer<u32>(1);  // a node before it that is no kernel
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    ASSERT_CUDA(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
    ASSERT_CUDA(cudaMemsetAsync(cleared.data(), 0, sizeof(u32), stream.get()));
    const batch captured = rt.launch(row_probe{runs.data(), offsets.data()},
                                     device_indices{bound, {4000, auto_warps}, counter.data()}, stream);
    rt.launch(probe{replays.data()}, random_units(replays.size(), 1, 500), stream);
    ASSERT_CUDA(cudaStreamEndCapture(stream.get(), &graph));
    ASSERT_CUDA(cudaGraphInstantiate(&replay, graph));
    ASSERT_CUDA(cudaGraphDestroy(graph));

    std::vector<u32> expected(bound);
    const u32 sizes[] = {bound, 0, 17, bound + 1, 2000, bound};
    for (const u32 size : sizes) {
      const auto rows = offsets_of(random_units(bound, size, size % 2 == 0 ? rt.info().max_shared_bytes : 300));
      ASSERT_CUDA(cudaMemcpyAsync(offsets.data(), rows.data(), rows.size() * 4, cudaMemcpyDefault, stream.get()));
      ASSERT_CUDA(cudaMemcpyAsync(counter.data(), &size, 4, cudaMemcpyDefault, stream.get()));
      ASSERT_CUDA(cudaGraphLaunch(replay, stream.get()));
      ASSERT_CUDA(cudaStreamSynchronize(stream.get()));
      const u32 ran = size <= bound ? size : 0;
      for (u32 row = 0; row < ran; ++row) ++expected[row];
      EXPECT_EQ(runs.to_host(), expected) << size << " rows";
      EXPECT_EQ(captured.progress(), ran);
      EXPECT_EQ(captured.failures().size(), size <= bound ? 0 : 1);
    }
    EXPECT_TRUE(all_equal(replays, std::size(sizes)));
    ASSERT_CUDA(cudaGraphExecDestroy(replay));
  }
}

}  // namespace
}  // namespace warploom::test
