// Order among batches, cancelling, failures, and what a handle can tell.
#include <algorithm>
#include <numeric>
#include <thread>

#include "runtime/fake_platform.hpp"
#include "support/tasks.cuh"

namespace warploom::test {
namespace {

class batches : public backend_test {
 protected:
  /// A task whose first `held` units wait at the gate.
  count gated(const buffer<u32>& runs, u32 held) {
    return {.runs = runs.data(), .held = held, .gate = gate_->get(), .started = started_->get()};
  }
  void await_start() { started_->await(); }
  void open_gate() { gate_->set(1); }

  void SetUp() override {
    backend_test::SetUp();
    if (IsSkipped()) return;
    gate_ = std::make_unique<shared_word>(GetParam());
    started_ = std::make_unique<shared_word>(GetParam());
  }

 private:
  std::unique_ptr<shared_word> gate_;
  std::unique_ptr<shared_word> started_;
};
WARPLOOM_TEST_ON_BOTH(batches);

u64 sum_of(const buffer<u32>& values) {
  const std::vector<u32> host = values.to_host();
  return std::accumulate(host.begin(), host.end(), u64{0});
}

TEST_P(batches, each_sees_what_the_one_before_wrote) {
  auto rt = make_plain_runtime(settings());
  for (const u32 rows : {1U, 3U, scaled(5000, 40)}) {
    for (const bool named : {false, true}) {
      const buffer<u32> sides[] = {rt.make_buffer<u32>(rows * 32), rt.make_buffer<u32>(rows * 32)};
      const u32 length = scaled(3000, 100);
      batch last;
      for (u32 step = 0; step < length; ++step) {
        const shift task{sides[step % 2].data(), sides[1 - step % 2].data(), rows * 32};
        last = named ? rt.submit_n(task, rows, {.overlap = true, .after = {last}}) : rt.submit_n(task, rows);
      }
      last.wait();
      EXPECT_TRUE(all_equal(sides[0], length)) << rows << " rows";
    }
  }
}

TEST_P(batches, overlap_passes_a_stuck_batch_and_after_does_not) {
  auto rt = make_plain_runtime(settings());
  const auto runs = rt.make_buffer<u32>(100);
  const batch stuck = rt.submit_n(gated(runs, 1), 100);
  std::this_thread::sleep_for(20ms);  // beyond the lease
  const batch passing = rt.submit_n(count{runs.data()}, 100, {.overlap = true});
  const batch single = rt.submit_n(count{runs.data()}, 1, {.overlap = true, .after = {passing}});
  const batch named = rt.submit_n(count{runs.data()}, 100, {.overlap = true, .after = {single, stuck}});
  const batch ordered = rt.submit_n(count{runs.data()}, 100);
  single.wait();
  EXPECT_TRUE(passing.ready());
  EXPECT_FALSE(named.wait_for(5ms));
  EXPECT_FALSE(ordered.ready());
  open_gate();
  ordered.wait();
  EXPECT_TRUE(named.ready());
  EXPECT_EQ(sum_of(runs), 401);
}

TEST_P(batches, may_name_any_number_of_others) {
  constexpr u32 others = 15;
  const shared_word early_gate{GetParam()};
  const shared_word late_gate{GetParam()};
  auto rt = make_plain_runtime(settings());
  for (u32 slowest = 0; slowest < others; ++slowest) {
    const auto runs = rt.make_buffer<u32>(1);
    const auto copy = rt.make_buffer<u32>(1);
    early_gate.set(0);
    late_gate.set(0);
    submit_options how{.overlap = true};
    for (u32 each = 0; each < others; ++each) {
      const shared_word& gate = each == slowest ? late_gate : early_gate;
      const count held{.runs = runs.data(), .held = 1, .gate = gate.get()};
      how.after.push_back(rt.submit_n(held, 1, {.overlap = true}));
    }
    const batch last = rt.submit_n(shift{runs.data(), copy.data(), 1}, 1, how);

    early_gate.set(1);
    for (u32 each = 0; each < others; ++each) {
      if (each != slowest) how.after[each].wait();
    }
    EXPECT_FALSE(last.wait_for(10ms)) << "it did not wait for after[" << slowest << "]";
    late_gate.set(1);
    last.wait();
    EXPECT_TRUE(all_equal(copy, others + 1));
    rt.park();  // batches overlap only within one stay of the kernel
  }
}

TEST_P(batches, list_failed_units_in_submission_order_with_their_first_code) {
  auto rt = make_plain_runtime(settings());
  for (const u32 size : {1U, 30U, scaled(200'000, 700)}) {
    auto mixed = random_units(size, 1, 30'000, 4);
    std::vector<failure> expected;
    for (u32 id = 0; id < size; id += 3) {
      mixed[id].fail_with = 10 + static_cast<int>(id);
      expected.push_back({id, mixed[id].fail_with});
    }
    const auto runs = rt.make_buffer<u32>(size);
    const batch failed = rt.submit(probe{runs.data()}, mixed);
    EXPECT_THAT([&] { failed.wait(); }, throws_with<batch_error>("unit 0 failed with code 10"));
    EXPECT_TRUE(failed.failures() == expected);
    EXPECT_EQ(failed.progress(), size);
    EXPECT_TRUE(all_equal(runs, 1));
  }
}

TEST_P(batches, keep_their_outcome_after_the_slot_and_the_runtime_have_gone) {
  batch failed;
  batch fine;
  buffer<u32> runs;
  {
    auto rt = make_plain_runtime(settings(), {.ring_slots = 4});
    runs = rt.make_buffer<u32>(1);
    failed = rt.submit(probe{runs.data()}, std::vector<probe_unit>{{.id = 0, .fail_with = 7}});
    for (int lap = 0; lap < 20; ++lap) fine = rt.submit_n(count{runs.data()}, 1);
  }
  EXPECT_TRUE(fine.ready());
  EXPECT_NO_THROW(fine.wait());
  EXPECT_THAT(failed.failures(), ::testing::ElementsAre(failure{0, 7}));
  EXPECT_TRUE(all_equal(runs, 21));
}

TEST_P(batches, cancel_drops_what_has_not_started) {
  auto rt = make_plain_runtime(settings());
  const u32 size = 100'000;
  const auto runs = rt.make_buffer<u32>(size);
  const auto later_runs = rt.make_buffer<u32>(10);
  const batch stuck = rt.submit_n(gated(runs, size), size);
  const batch dependent = rt.submit_n(count{later_runs.data()}, 10, {.overlap = true, .after = {stuck}});
  const batch waiting = rt.submit_n(count{later_runs.data()}, 10);
  const batch unrelated = rt.submit_n(count{later_runs.data()}, 10);
  await_start();
  waiting.cancel();
  stuck.cancel();
  std::this_thread::sleep_for(100ms);
  open_gate();

  EXPECT_THAT([&] { stuck.wait(); }, throws_with<batch_error>("cancelled"));
  EXPECT_EQ(stuck.progress(), sum_of(runs));
  EXPECT_LT(stuck.progress(), size / 2);
  EXPECT_THAT([&] { dependent.wait(); }, throws_with<batch_error>("cancelled after 0 of its 10 units"));
  EXPECT_THAT([&] { waiting.wait(); }, throws_with<batch_error>("cancelled after 0 of its 10 units"));
  unrelated.wait();
  unrelated.cancel();
  EXPECT_NO_THROW(unrelated.wait());
  EXPECT_TRUE(all_equal(later_runs, 1));
}

TEST_P(batches, in_a_random_graph_pass_failure_and_cancellation_along) {
  for (u32 seed = 1; seed <= 4; ++seed) {
    auto rt = make_plain_runtime(settings(), {.ring_slots = seed % 2 == 0 ? 8U : 1024U, .seed = seed});
    constexpr u32 most_units = 40;
    const u32 size = scaled(2000, 100);
    const auto runs = rt.make_buffer<u32>(size * most_units);
    const auto turns = rt.make_buffer<u32>(size * most_units);
    const auto clock = rt.make_buffer<u32>(1);
    struct vertex {
      batch handle;
      std::vector<u32> after;
      u32 units = 0;
      bool fails = false;
      bool cancelled = false;
      bool troubled = false;
    };
    std::vector<vertex> graph(size);
    std::mt19937 random{seed};
    for (u32 at = 0; at < size; ++at) {
      vertex& own = graph[at];
      own.units = random() % 2 == 0 ? 1 : 1 + random() % most_units;
      auto units = random_units(own.units, at, 20'000, 3);
      own.fails = random() % 25 == 0;
      units.back().fail_with = own.fails ? 1 : 0;
      submit_options how{.overlap = random() % 8 != 0, .high_priority = random() % 10 == 0};
      for (u32 edges = at == 0 || random() % 2 == 0 ? 0 : random() % 7; edges != 0; --edges) {
        own.after.push_back(at - 1 - random() % std::min(at, 12U));
        how.after.push_back(graph[own.after.back()].handle);
      }
      own.handle =
          rt.submit(probe{runs.data() + at * most_units, clock.data(), turns.data() + at * most_units}, units, how);
      if (random() % 25 == 0) {
        vertex& victim = graph[at - random() % std::min(at + 1, 4U)];
        victim.handle.cancel();
        victim.cancelled = true;
      }
    }

    const std::vector<u32> ran = runs.to_host();
    const std::vector<u32> turn = turns.to_host();
    for (u32 at = 0; at < size; ++at) {
      vertex& own = graph[at];
      try {
        own.handle.wait();
      } catch (const batch_error&) {
        own.troubled = true;
      }
      const auto own_runs = std::span(ran).subspan(at * most_units, own.units);
      const u32 finished = std::accumulate(own_runs.begin(), own_runs.end(), 0U);
      const bool doomed = std::ranges::any_of(own.after, [&](u32 earlier) { return graph[earlier].troubled; });
      ASSERT_LE(std::ranges::max(own_runs), 1) << "batch " << at;
      ASSERT_EQ(own.handle.progress(), finished) << "batch " << at;
      ASSERT_TRUE(doomed ? finished == 0 : own.cancelled || finished == own.units) << "batch " << at;
      ASSERT_EQ(own.troubled, own.fails || finished != own.units) << "batch " << at;
      if (finished != own.units) continue;
      const u32 first_turn = std::ranges::min(std::span(turn).subspan(at * most_units, own.units));
      for (const u32 earlier : own.after) {
        ASSERT_LT(std::ranges::max(std::span(turn).subspan(earlier * most_units, most_units)), first_turn);
      }
    }
  }
}

TEST_P(batches, of_high_priority_pass_a_long_one) {
  auto rt = make_plain_runtime(settings());
  const auto runs = rt.make_buffer<u32>(1 << 24);
  count slow = gated(runs, 0);
  slow.pause_ns = 1'000'000;
  const batch long_one = rt.submit_n(slow, runs.size());
  await_start();
  const auto urgent_runs = rt.make_buffer<u32>(50);
  const auto urgent_units = random_units(50, 2, rt.info().max_shared_bytes, 32);
  rt.submit(probe{urgent_runs.data()}, urgent_units, {.high_priority = true}).wait();
  rt.submit(probe{urgent_runs.data()}, urgent_units, {.high_priority = true}).wait();
  EXPECT_FALSE(long_one.ready());
  long_one.cancel();
  EXPECT_TRUE(all_equal(urgent_runs, 2));
}

TEST_P(batches, tell_their_progress_and_which_units_are_running_or_ready) {
  auto rt = make_plain_runtime(settings());
  const auto runs = rt.make_buffer<u32>(100);
  const batch stuck = rt.submit_n(gated(runs, 2), 100, {.track_units = true});
  while (stuck.progress() != 98) std::this_thread::yield();
  for (u32 unit = 0; unit < 100; ++unit) EXPECT_EQ(stuck.unit_ready(unit), unit >= 2);
  EXPECT_FALSE(stuck.wait_for(100ms));

  const std::vector<running_unit> running = stuck.running();
  ASSERT_EQ(running.size(), 2);
  EXPECT_EQ(running[0].unit + running[1].unit, 1);
  EXPECT_GT(running[1].elapsed, 0ms);
  EXPECT_GE(running[0].elapsed, running[1].elapsed);
  open_gate();
  EXPECT_TRUE(stuck.wait_for(std::chrono::hours::max()));
  EXPECT_TRUE(stuck.unit_ready(0));
  EXPECT_EQ(stuck.progress(), 100);
  EXPECT_TRUE(stuck.running().empty());
}

TEST_P(batches, outlive_a_dropped_buffer_and_plan) {
  auto rt = make_plain_runtime(settings());
  const auto kept = rt.make_buffer<u32>(500);
  rt.submit_n(gated(kept, 1), 1);
  {
    const auto dropped = rt.make_buffer<u32>(500);
    const auto planned = rt.make_plan(probe{}, random_units(500, 3, 5000));
    rt.submit(probe{dropped.data()}, planned);
    rt.submit(probe{kept.data()}, planned);
  }
  const auto newcomer = rt.make_buffer<u32>(500);
  const auto other = rt.make_buffer<u32>(4100);
  open_gate();
  EXPECT_EQ(sum_of(kept), 501);
  EXPECT_TRUE(all_equal(newcomer, 0));
  EXPECT_TRUE(all_equal(other, 0));
}

TEST_P(batches, launch_as_kernels_of_their_own) {
  platform_script script;
  auto rt = make_plain_runtime(settings(), script.knobs());
  for (const u32 size : {0U, 1U, scaled(20'000, 200)}) {
    auto mixed = random_units(size, 4, half_the_arena(rt), 32, 50);
    const auto runs = rt.make_buffer<u32>(size);
    const auto planned = rt.make_plan(probe{}, mixed);
    rt.submit(probe{runs.data()}, planned).wait();
    rt.park();
    const u64 wakes = script.launches;
    for (int again = 0; again < 3; ++again) rt.launch(probe{runs.data()}, planned);
    EXPECT_TRUE(all_equal(runs, 4));
    EXPECT_EQ(script.launches, wakes) << "the resident kernel ran them";
    if (size == 0) continue;
    mixed.back().fail_with = 3;
    EXPECT_THAT(rt.launch(probe{runs.data()}, rt.make_plan(probe{}, mixed)).failures(),
                ::testing::ElementsAre(failure{size - 1, 3}));
  }
}

}  // namespace
}  // namespace warploom::test
