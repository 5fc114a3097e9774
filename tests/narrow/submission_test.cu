// Narrow units in every form of submission, beside wide ones, and what their batches report.
#include <cuda_runtime.h>

#include <algorithm>
#include <numeric>

#include "support/every_path.cuh"

namespace warploom::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

enum class deed : std::uint16_t { nothing, fail, wait, overrun, write_beyond, use_warp, skip_sync };

struct chore {
  u32 index;
  u32 words = 3;
  std::uint16_t warps = 1;
  deed what = deed::nothing;
};

/// Fills its memory, checks it, and counts its run. It fails with 1 if a neighbour has written there.
struct do_chores {
  using unit = chore;
  static constexpr bool portable = true;
  static constexpr unsigned threads = 4;
  u32* runs;
  const detail::mapped_word<u32>* go = nullptr;
  bool follows = false;  ///< each unit but the first expects the one before it to have run

  __host__ __device__ demand needs(unit each) const {
    return {.shared_bytes = bytes_for<u32>(each.words), .warps = each.warps, .cost = each.words};
  }

  __host__ __device__ void operator()(group& g, unit each) const {
    const auto own = g.shared<u32>(each.words + (each.what == deed::overrun ? 1 : 0));
    for (u32 at = g.thread_rank(); at < each.words; at += g.size()) own[at] = each.index;
    if (each.what == deed::skip_sync && g.thread_rank() == 1) return;
    if (each.what == deed::use_warp) g.warp().sync();
    if (each.what == deed::write_beyond) own.data()[each.words] = 0;
    if (each.what == deed::fail && g.thread_rank() == 3) g.fail(static_cast<int>(each.index) + 100);
    while (each.what == deed::wait && go->load() == 0) detail::nap(1000);
    g.sync();
    if (each.what == deed::fail) g.fail(-7);
    for (u32 at = g.thread_rank(); at < each.words; at += g.size()) {
      if (own[at] != each.index) g.fail(1);
    }
    if (g.thread_rank() != 0) return;
    if (follows && each.index != 0 && runs[each.index - 1] != runs[each.index] + 1) g.fail(2);
    atomic_add(runs + each.index, 1);
  }
};

struct tick {
  using unit = std::uint16_t;
  static constexpr bool portable = true;
  static constexpr unsigned threads = 2;
  u32* runs;
  u32 failing = ~0U;
  char ballast[244]{};  ///< which makes it as large as a task may be

  __host__ __device__ demand needs(unit) const { return {.shared_bytes = 8}; }
  __host__ __device__ void operator()(group& g, unit index) const {
    const auto own = g.shared<u32>(2);
    own[g.thread_rank()] = index;
    g.sync();
    if (own[1 - g.thread_rank()] != index || index == failing) g.fail(5);
    if (g.thread_rank() == 0) atomic_add(runs + index, 1);
  }
};

/// Unit 0 does nothing. Unit n spawns n ticks, and then unit 0 with no children.
struct spawn_ticks {
  using unit = u32;
  static constexpr bool portable = true;
  tick each;

  __host__ __device__ demand needs(unit) const { return {.warps = 2}; }
  __host__ __device__ void operator()(group&, unit ticks, auto& next) const {
    if (ticks != 0) next.spawn_n(each, ticks, *this, 0);
  }
};

using chores_runtime = runtime<do_chores, spawn_ticks, tick>;

std::vector<chore> some_chores(u32 count, u32 most_words = 50) {
  std::vector<chore> made(count);
  for (u32 index = 0; index < count; ++index) made[index] = {index, scramble(index) % most_words};
  return made;
}

using narrow_units = backend_test;
WARPLOOM_TEST_ON_BOTH(narrow_units);

TEST_P(narrow_units, run_once_in_every_form) {
  chores_runtime rt{settings()};
  for (const u32 size : {0U, 1U, 9U, 700U, scaled(200'003, 4'203)}) {
    SCOPED_TRACE(size);
    const auto units = some_chores(size);
    const auto on_device = rt.make_buffer(units);
    const auto runs = rt.make_buffer<u32>(size);
    const do_chores task{runs.data()};
    const auto replayed = rt.make_plan(task, units);
    EXPECT_EQ(replayed.size(), size);
    u32 rounds = 0;
    const auto check = [&](const batch& work) {
      work.wait();
      EXPECT_EQ(work.progress(), size) << "in round " << rounds;
      EXPECT_THAT(runs.to_host(), Each(++rounds));
    };
    check(rt.submit(task, units));
    check(rt.submit(task, units, {.high_priority = true}));
    check(rt.submit(task, replayed));
    check(rt.launch(task, units));
    check(rt.launch(task, replayed));
    for (const demand most : {demand{200}, demand{4}}) {
      check(rt.submit(task, device_units<chore>{on_device.data(), size, most}));
      check(rt.launch(task, device_units<chore>{on_device.data(), size, most}));
    }
  }
}

TEST_P(narrow_units, may_each_need_the_whole_arena) {
  chores_runtime rt{settings()};
  auto units = some_chores(40, 3'000);
  units[5].words = units[6].words = static_cast<u32>(rt.info().max_shared_bytes / 4);
  const auto on_device = rt.make_buffer(units);
  const auto runs = rt.make_buffer<u32>(units.size());
  rt.submit(do_chores{runs.data()}, units).wait();
  rt.submit(do_chores{runs.data()}, device_units<chore>{on_device.data(), units.size(), {16}}).wait();
  rt.launch(do_chores{runs.data()}, device_units<chore>{on_device.data(), units.size(), {16}}).wait();
  EXPECT_THAT(runs.to_host(), Each(3));
}

TEST_P(narrow_units, take_their_count_from_the_device) {
  chores_runtime rt{settings()};
  constexpr u32 bound = 1000;
  for (const u32 size : {0U, 1U, 37U, 999U, 1000U, 1001U}) {
    const auto count = rt.make_buffer(std::vector{size});
    const auto runs = rt.make_buffer<u32>(bound);
    const device_indices units{bound, {8}, count.data()};
    const u32 ran = size <= bound ? size : 0;
    for (const bool launches : {false, true}) {
      const batch work = launches ? rt.launch(tick{runs.data()}, units) : rt.submit(tick{runs.data()}, units);
      const std::vector<failure> refusal{{bound, failure::count_too_large}};
      EXPECT_EQ(work.failures(), size <= bound ? std::vector<failure>{} : refusal) << size;
      EXPECT_EQ(work.progress(), ran);
    }
    std::vector<u32> expected(bound);
    std::fill_n(expected.begin(), ran, 2);
    EXPECT_EQ(runs.to_host(), expected) << size;
  }
}

TEST_P(narrow_units, follow_edges) {
  chores_runtime rt{settings()};
  const auto units = some_chores(60);
  std::vector<edge> chain;
  for (u32 to = 1; to < units.size(); ++to) chain.push_back({to - 1, to});
  const auto runs = rt.make_buffer<u32>(units.size());
  const do_chores task{.runs = runs.data(), .follows = true};
  const auto graph = rt.make_plan(task, units, chain);
  rt.submit(task, graph).wait();
  rt.launch(task, graph).wait();
  EXPECT_THAT(runs.to_host(), Each(2));
}

TEST_P(narrow_units, are_spawned_by_wide_ones_and_fail_in_their_name) {
  chores_runtime rt{settings()};
  const u32 ticks = scaled(60'001, 501);
  const auto runs = rt.make_buffer<u32>(ticks);
  rt.submit_n(tick{runs.data()}, ticks);
  rt.submit(spawn_ticks{{runs.data()}}, std::vector{ticks, 0U, ticks}).wait();
  EXPECT_THAT(runs.to_host(), Each(3));
  EXPECT_THAT(rt.submit(spawn_ticks{{runs.data(), 77}}, std::vector{5U, 100U, 77U}).failures(),
              ElementsAre(failure{1, 5}));
}

TEST_P(narrow_units, fail_one_by_one_with_their_first_code) {
  chores_runtime rt{settings()};
  for (const u32 size : {5U, 5'003U}) {
    auto units = some_chores(size);
    for (const u32 index : {1U, 2U, size - 1}) units[index].what = deed::fail;
    const auto runs = rt.make_buffer<u32>(size);
    const do_chores task{runs.data()};
    for (const bool launches : {false, true}) {
      const batch work = launches ? rt.launch(task, units) : rt.submit(task, units);
      const failure last{size - 1, static_cast<int>(size) + 99};
      EXPECT_THAT(work.failures(), ElementsAre(failure{1, 101}, failure{2, 102}, last));
      EXPECT_THAT([&] { work.wait(); }, throws_with<batch_error>("3 of " + std::to_string(size) + " units failed"));
      EXPECT_EQ(work.progress(), size);
    }
    EXPECT_THAT(runs.to_host(), Each(2));
  }
}

TEST_P(narrow_units, beyond_a_limit_are_named_and_spare_their_neighbours) {
  chores_runtime rt{settings()};
  auto units = some_chores(20);
  units[11].warps = 2;
  EXPECT_THAT([&] { rt.submit(do_chores{}, units); }, throws_with("unit 11 needs 2 warps", "threads"));
  units[3].words = 1 << 20;
  EXPECT_THAT([&] { rt.make_plan(do_chores{}, units); }, throws_with("unit 3 needs 4194304 bytes"));
  const auto on_device = rt.make_buffer(units);
  const auto runs = rt.make_buffer<u32>(20);
  EXPECT_THAT(rt.submit(do_chores{runs.data()}, device_units<chore>{on_device.data(), 20, {200}}).failures(),
              ElementsAre(failure{3, failure::demand_too_large}, failure{11, failure::demand_too_large}));
  EXPECT_THAT(runs.to_host(), ::testing::Contains(1).Times(18));
}

TEST_P(narrow_units, are_tracked_shown_and_counted_when_cancelled) {
  chores_runtime rt{settings()};
  const shared_word go{GetParam()};
  auto units = some_chores(scaled(2'000'003, 8'003), 4);
  for (std::size_t index = 0; index < units.size(); index += 2) units[index].what = deed::wait;
  units.back().words = 500;  // so that the last bundle, which is short, starts first
  const auto runs = rt.make_buffer<u32>(units.size());
  const batch work = rt.submit(do_chores{runs.data(), go.get()}, units, {.track_units = true});
  const auto shows_last = [&] { return std::ranges::count(work.running(), units.size() - 1, &running_unit::unit); };
  while (shows_last() == 0) ASSERT_FALSE(work.unit_ready(units.size() - 1));
  work.cancel();
  go.set(1);
  EXPECT_THAT([&] { work.wait(); }, throws_with<batch_error>("cancelled", std::to_string(units.size())));
  const std::vector<u32> ran = runs.to_host();
  EXPECT_EQ(work.progress(), std::accumulate(ran.begin(), ran.end(), 0U));
  for (std::size_t index = 0; index < ran.size(); ++index) ASSERT_EQ(work.unit_ready(index), ran[index] == 1) << index;
}

TEST_P(narrow_units, have_guards_of_their_own_in_checked_mode) {
#ifdef __SANITIZE_ADDRESS__
  if (!on_gpu()) GTEST_SKIP() << "AddressSanitizer would report the write first";
#endif
  options checked = settings();
  checked.checked = true;
  chores_runtime rt{checked};
  auto units = some_chores(30);
  units[9].what = deed::write_beyond;
  units[10].what = deed::fail;
  const auto runs = rt.make_buffer<u32>(30);
  EXPECT_THAT(rt.submit(do_chores{runs.data()}, units).failures(),
              ElementsAre(failure{9, failure::overran_slab}, failure{10, 110}));
  EXPECT_THAT(runs.to_host(), Each(1));
}

TEST_P(narrow_units, that_misbehave_stop_the_kernel_and_are_named) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&](deed what) {
    exit_with_error_of([&] {
      chores_runtime rt{settings()};
      auto units = some_chores(30);
      units[13].what = what;
      const auto runs = rt.make_buffer<u32>(30);
      rt.submit(do_chores{runs.data()}, units).wait();
    });
  };
  EXPECT_EXIT(run(deed::overrun), ::testing::ExitedWithCode(1), "unit 13 took");
  EXPECT_EXIT(run(deed::use_warp), ::testing::ExitedWithCode(1), "unit 13 called g.warp");
  if (on_gpu()) return;
  EXPECT_EXIT(run(deed::skip_sync), ::testing::ExitedWithCode(1), "only some threads of unit 13");
}

using captured_narrow_units = backend_test;
WARPLOOM_TEST_ON(captured_narrow_units, backend::cuda);

TEST_P(captured_narrow_units, outlive_their_host_range) {
  chores_runtime rt{settings()};
  const auto runs = rt.make_buffer<u32>(5'001);
  cudaGraph_t graph = nullptr;
  ASSERT_CUDA(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  rt.launch(do_chores{runs.data()}, some_chores(5'001), cudaStreamPerThread);
  ASSERT_CUDA(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  cudaGraphExec_t replay = nullptr;
  ASSERT_CUDA(cudaGraphInstantiate(&replay, graph));
  for (int round = 0; round < 3; ++round) ASSERT_CUDA(cudaGraphLaunch(replay, cudaStreamPerThread));
  ASSERT_CUDA(cudaStreamSynchronize(cudaStreamPerThread));
  EXPECT_THAT(runs.to_host(), Each(3));
  ASSERT_CUDA(cudaGraphExecDestroy(replay));
  ASSERT_CUDA(cudaGraphDestroy(graph));
}

}  // namespace
}  // namespace warploom::test
