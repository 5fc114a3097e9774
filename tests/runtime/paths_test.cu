// Every promise holds on the direct path and by placement, and while the geometry changes.
#include <algorithm>
#include <thread>

#include "runtime/fake_platform.hpp"
#include "support/tasks.cuh"

namespace warploom::test {
namespace {

class paths : public backend_test {
 protected:
  /// Each way that a batch of small units can run: dense, in a small arena, on the relay's block alone, by placement,
  /// by crews however short it is, and in a pinned arena.
  template <class Check>
  void on_each_path(options chosen, Check check) {
    const auto with = [&](const char* name, const options& these, const detail::tuning& knobs) {
      SCOPED_TRACE(name);
      auto rt = make_plain_runtime(these, knobs);
      check(rt);
    };
    with("dense", chosen, {.seed = 1, .always_reshape = true});
    with("one block", chosen, {.blocks = 1, .seed = 2});
    with("placed", chosen, {.seed = 3, .always_place = true});
    with("crews", chosen, {.seed = 5, .never_deal = true});
    chosen.arena_bytes = 90'000;  // which any card has
    with("pinned", chosen, {.seed = 4});
  }

  /// Units of every power-of-two width.
  static std::vector<probe_unit> automatic_units(u32 size, u32 seed, u32 most_bytes = 50'000) {
    return with_auto_warps(random_units(size, seed, most_bytes, 1, seed % 2 * 100));
  }

  /// Far more work than a test waits for, in units that are each short.
  batch submit_long(plain_runtime& rt, const buffer<u32>& runs, const shared_word& started) const {
    const u32 pause_ns = 2'000'000;
    batch made = rt.submit_n(count{.runs = runs.data(), .started = started.get(), .pause_ns = pause_ns}, runs.size());
    started.await();
    return made;
  }
  u32 long_size() const { return scaled(4'000'000, 200'000); }
};
WARPLOOM_TEST_ON_BOTH(paths);

TEST_P(paths, run_each_unit_once_in_every_form) {
  for (const bool checked : {false, true}) {
    on_each_path({.backend = GetParam(), .checked = checked}, [&](plain_runtime& rt) {
      const auto units = automatic_units(checked ? scaled(3000, 60) : scaled(40'000, 520), checked ? 1 : 2);
      const auto runs = rt.make_buffer<u32>(units.size());
      const auto on_device = rt.make_buffer(units);
      const probe task{runs.data()};
      const plan<probe> planned = rt.make_plan(task, units);
      rt.submit(task, units);
      rt.submit(task, planned);
      rt.submit(task, device_units<probe_unit>{on_device.data(), units.size(), {50'000, auto_warps, 100}});
      rt.submit_n(count{.runs = runs.data(), .bytes_step = 16}, units.size()).wait();
      rt.launch(task, planned).wait();
      EXPECT_TRUE(all_equal(runs, 5));
    });
  }
}

TEST_P(paths, run_units_that_are_all_of_one_odd_or_full_width) {
  on_each_path(settings(), [&](plain_runtime& rt) {
    for (const int warps : {3, 11, 17, 32}) {
      std::vector<probe_unit> units = random_units(scaled(3000, 12), warps, 3000);
      for (probe_unit& each : units) each.warps = warps;
      EXPECT_TRUE(runs_once(rt, units)) << warps << " warps";
    }
  });
}

// As under a debugger or a sanitizer, where a look up from the units takes longer than the time until the next is due.
TEST_P(paths, make_progress_however_slow_the_worker_is) {
  for (const bool placed : {false, true}) {
    platform_script script{.slice_ns = 1};
    detail::tuning knobs = script.knobs();
    knobs.always_place = placed;
    auto rt = make_plain_runtime(settings(), knobs);
    EXPECT_TRUE(runs_once(rt, automatic_units(scaled(40'000, 300), 1)));
  }
}

TEST_P(paths, name_the_units_that_fail_and_mark_each_as_ready) {
  on_each_path(settings(), [&](plain_runtime& rt) {
    auto units = automatic_units(scaled(10'000, 150), 3);
    std::vector<std::size_t> expected;
    for (u32 id = 0; id < units.size(); id += 7) units[expected.emplace_back(id)].fail_with = static_cast<int>(id) + 1;
    const auto runs = rt.make_buffer<u32>(units.size());
    const batch troubled = rt.submit(probe{runs.data()}, units, {.track_units = true});
    std::vector<std::size_t> failed;
    for (const failure& each : troubled.failures()) {
      ASSERT_EQ(each.code, failed.emplace_back(each.unit) + 1);
    }
    EXPECT_EQ(failed, expected);
    EXPECT_EQ(troubled.progress(), units.size());
    for (std::size_t id = 0; id < units.size(); ++id) ASSERT_TRUE(troubled.unit_ready(id)) << id;
  });
}

TEST_P(paths, show_a_unit_that_is_stuck_and_the_progress_of_the_rest) {
  const shared_word gate{GetParam()};
  on_each_path(settings(), [&](plain_runtime& rt) {
    const u32 size = scaled(20'000, 300);
    const auto runs = rt.make_buffer<u32>(size);
    gate.set(0);
    const batch stuck = rt.submit_n(count{.runs = runs.data(), .held = 1, .gate = gate.get()}, size);
    while (stuck.progress() != size - 1 || stuck.running().size() != 1) std::this_thread::sleep_for(1ms);
    EXPECT_EQ(stuck.running().at(0).unit, 0U);
    gate.set(1);
    EXPECT_TRUE(all_equal(runs, 1));
  });
}

TEST_P(paths, let_high_priority_pass_whatever_arena_it_needs_and_can_then_be_cancelled) {
  const shared_word started{GetParam()};
  on_each_path(settings(), [&](plain_runtime& rt) {
    const auto long_runs = rt.make_buffer<u32>(long_size());
    const auto runs = rt.make_buffer<u32>(40);
    started.set(0);
    const batch slow = submit_long(rt, long_runs, started);
    for (const std::size_t bytes : {std::size_t{100}, rt.info().max_shared_bytes}) {
      std::vector<probe_unit> urgent = random_units(40, 5, bytes, bytes == 100 ? 1 : 4);
      urgent[0].bytes = static_cast<u32>(bytes);
      rt.submit(probe{runs.data()}, urgent, {.high_priority = true}).wait();
    }
    EXPECT_FALSE(slow.ready());
    slow.cancel();
    EXPECT_THROW(slow.wait(), batch_error);
    EXPECT_TRUE(all_equal(runs, 2));
    const std::vector<u32> counted = long_runs.to_host();
    EXPECT_EQ(std::ranges::count(counted, 1U), slow.progress());
    EXPECT_EQ(std::ranges::count(counted, 0U), counted.size() - slow.progress());
  });
}

using changes = paths;
WARPLOOM_TEST_ON_BOTH(changes);

TEST_P(changes, give_each_batch_the_arena_that_it_needs) {
  platform_script script;
  auto rt = make_plain_runtime(settings(), script.knobs());
  const std::size_t limit = rt.info().max_shared_bytes;
  const u32 size = 9 * rt.info().resident_warps;
  EXPECT_TRUE(runs_once(rt, random_units(size, 1, 200)));
  EXPECT_LT(script.arena_pages * detail::page_bytes, 32U << 10);
  EXPECT_EQ(script.dense_launches != 0, rt.info().dense_warps != 0);
  EXPECT_TRUE(runs_once(rt, {{0, static_cast<u32>(limit)}, {1, 100}}));
  EXPECT_GT(script.arena_pages * detail::page_bytes, limit);
  const auto runs = rt.make_buffer<u32>(size);
  rt.submit_n(count{runs.data()}, size).wait();
  EXPECT_LT(script.arena_pages * detail::page_bytes, 32U << 10);
  EXPECT_EQ(rt.info().max_shared_bytes, limit);
}

TEST_P(changes, keep_batches_in_order_and_their_writes_visible) {
  auto rt = make_plain_runtime(settings(), {.always_reshape = true});
  const u32 rows = scaled(5000, 20);
  const buffer<u32> sides[] = {rt.make_buffer<u32>(rows * 32), rt.make_buffer<u32>(rows * 32)};
  const auto runs = rt.make_buffer<u32>(2);
  const u32 length = scaled(400, 16);
  for (u32 step = 0; step < length; ++step) {
    rt.submit_n(shift{sides[step % 2].data(), sides[1 - step % 2].data(), rows * 32}, rows);
    rt.submit(probe{runs.data()}, std::vector<probe_unit>{{0, half_the_arena(rt)}, {1, 100}},
              {.overlap = step % 4 == 3});
  }
  EXPECT_TRUE(all_equal(sides[0], length));
  EXPECT_TRUE(all_equal(runs, length));
}

TEST_P(changes, lose_nothing_in_a_random_mix_from_two_threads) {
  for (const u32 ring_slots : {2U, 64U}) {
    auto rt =
        make_plain_runtime(settings(), {.ring_slots = ring_slots, .counter_origin = ~0U - 9, .always_reshape = true});
    const auto mix = [&](u32 seed) {
      std::mt19937 random{seed};
      const u32 size = scaled(9000, 520);
      const std::vector<probe_unit> kinds[] = {random_units(size, 1, 200), automatic_units(size, 1, 9000),
                                               random_units(size, 2, 30'000, 2)};
      const buffer<probe_unit> on_device[] = {rt.make_buffer(kinds[0]), rt.make_buffer(kinds[1]),
                                              rt.make_buffer(kinds[2])};
      const auto runs = rt.make_buffer<u32>(size);
      std::vector<u32> expected(size);
      for (u32 round = 0; round < scaled(1500, 16); ++round) {
        const u32 kind = random() % 3;
        const u32 part = random() % 3 == 0 ? size : random() % 40;
        const submit_options how{.overlap = random() % 2 == 0, .high_priority = random() % 8 == 0};
        // The bound is right only for the first kind.
        const device_units<probe_unit> raw{on_device[kind].data(), part, {200, random() % 2 == 0 ? 1 : auto_warps}};
        const batch sent = random() % 3 == 0 ? rt.submit(probe{runs.data()}, raw, how)
                                             : rt.submit(probe{runs.data()}, std::span{kinds[kind]}.first(part), how);
        for (u32 id = 0; id < part; ++id) ++expected[id];
        if (random() % 2 == 0) sent.wait();
      }
      EXPECT_EQ(runs.to_host(), expected);
    };
    const std::jthread other{mix, ring_slots};
    mix(ring_slots + 1);
  }
}

TEST_P(changes, move_a_batch_that_turns_out_larger_than_its_launch) {
  auto rt = make_plain_runtime({.backend = GetParam(), .idle_timeout = 1h}, {.always_reshape = true});
  const auto large = random_units(scaled(20'000, 520), 1, half_the_arena(rt));
  const auto on_device = rt.make_buffer(large);
  const auto runs = rt.make_buffer<u32>(large.size());
  rt.submit_n(count{runs.data()}, large.size()).wait();
  rt.submit(probe{runs.data()}, large).wait();  // which the kernel pulls before the host has seen it all
  rt.submit_n(count{runs.data()}, large.size()).wait();
  rt.submit(probe{runs.data()}, device_units<probe_unit>{on_device.data(), large.size(), {64}}).wait();
  EXPECT_TRUE(all_equal(runs, 4));
}

TEST_P(changes, stop_at_a_pinned_arena_where_a_unit_is_refused_by_name_or_spills) {
  for (const u32 pinned : {1U, 20'000U}) {
    auto rt = make_plain_runtime({.backend = GetParam(), .arena_bytes = pinned});
    EXPECT_EQ(rt.info().max_shared_bytes, pinned);
    std::vector<probe_unit> units = automatic_units(40, 1, pinned);
    units[7].bytes = pinned;
    EXPECT_TRUE(runs_once(rt, units));
    units[7].bytes = pinned + 1;
    EXPECT_THAT([&] { rt.submit(probe{}, units); }, throws_with("unit 7 ", "options::arena_bytes"));
    EXPECT_TRUE(runs_once<spilling_probe>(rt, units));
  }
}

}  // namespace
}  // namespace warploom::test
