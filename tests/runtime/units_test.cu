// Every unit runs exactly once, in memory and a group of its own, however it is submitted.

#include <thread>

#include "support/tasks.cuh"

namespace warploom::test {
namespace {

using units = backend_test;
WARPLOOM_TEST_ON_BOTH(units);

TEST_P(units, run_once_at_every_batch_size) {
  auto rt = make_plain_runtime(settings());
  for (const u32 size : {0U, 1U, 2U, 13U, 14U, 33U, 512U, 513U, 2000U, scaled(100'000, 3), scaled(1'000'000, 4)}) {
    EXPECT_TRUE(runs_once(rt, random_units(size, size, rt.info().max_shared_bytes))) << size << " units";
    EXPECT_TRUE(runs_once(rt, random_units(size, size, 1000))) << size << " small units";
  }
}

TEST_P(units, run_once_with_mixed_widths_and_costs) {
  for (u32 seed = 1; seed <= 6; ++seed) {
    auto rt = make_plain_runtime(settings(), {.seed = seed});
    const u32 size = seed % 2 == 0 ? scaled(30'000, 600) : 200;
    EXPECT_TRUE(runs_once(rt, random_units(size, seed, rt.info().max_shared_bytes, 32, seed % 3 * 500)))
        << "seed " << seed;
  }
}

TEST_P(units, may_take_from_nothing_to_the_limit_at_any_width) {
  auto rt = make_plain_runtime(settings());
  const auto limit = static_cast<u32>(rt.info().max_shared_bytes);
  for (const int warps : {1, 2, 31, 32}) {
    for (const u32 bytes : {0U, 4U, limit / 2, limit})
      EXPECT_TRUE(runs_once(rt, {{0, bytes, warps, 1}})) << warps << " x " << bytes;
  }
}

TEST_P(units, in_pairs_of_warps_outnumber_the_barriers) {
  auto rt = make_plain_runtime(settings());
  auto pairs = random_units(scaled(50'000, 500), 1, 500);
  for (probe_unit& each : pairs) each.warps = 2, each.rounds = each.id % 5;
  EXPECT_TRUE(runs_once(rt, pairs));
}

constexpr u32 tiny_bytes = 64;

enum class form { from_the_host, planned, binned_on_the_device, unsorted };

/// Runs the units, and returns how many of them started before the one at `position`.
u32 turn_of(u32 position, plain_runtime& rt, const std::vector<probe_unit>& all, form how) {
  const auto runs = rt.make_buffer<u32>(all.size());
  const auto turns = rt.make_buffer<u32>(all.size());
  const auto clock = rt.make_buffer<u32>(1);
  const auto on_device = rt.make_buffer(all);
  const probe task{runs.data(), clock.data(), turns.data()};
  if (how == form::from_the_host) {
    rt.submit(task, all).wait();
  } else if (how == form::planned) {
    rt.submit(task, rt.make_plan(task, all)).wait();
  } else {
    // A bound that calls every unit tiny leaves nothing to sort by.
    const demand most = how == form::unsorted ? demand{tiny_bytes} : demand{rt.info().max_shared_bytes, 32, 1000};
    rt.submit(task, device_units<probe_unit>{on_device.data(), all.size(), most}).wait();
  }
  EXPECT_TRUE(all_equal(runs, 1));
  return turns.to_host()[position];
}

TEST_P(units, that_fill_a_block_are_not_starved_by_tiny_ones) {
  // The giant is the cheapest, so nothing but the guards against starving can start it early.
  const u32 size = scaled(100'000, 2000);
  const u32 giant = size / 10;
  auto mixed = random_units(size, 2, tiny_bytes);
  for (probe_unit& each : mixed) each.cost = 1000;

  for (const u32 blocks : {0U, 1U}) {
    auto rt = make_plain_runtime(settings(), {.blocks = blocks});
    mixed[giant] = {.id = giant, .bytes = static_cast<u32>(rt.info().max_shared_bytes), .warps = 32, .cost = 1};
    // Sorted, it has a queue of its own. Unsorted, it turns up when the block is full of tiny ones.
    const u32 sorted_turn = turn_of(giant, rt, mixed, form::planned);
    const u32 unsorted_turn = turn_of(giant, rt, mixed, form::unsorted);
    if (blocks != 1) continue;  // the order among blocks depends on how fast each runs
    EXPECT_LT(sorted_turn, size / 2);
    EXPECT_LT(unsorted_turn, size / 2);
  }
}

TEST_P(units, drain_on_one_block_and_on_more_blocks_than_fit) {
  const u32 sms = make_plain_runtime(settings()).info().sm_count;
  for (const u32 blocks : {1U, 2 * sms + 1}) {
    auto rt = make_plain_runtime(settings(), {.blocks = blocks});
    for (const u32 size : {1U, 40U, scaled(5000, 600)}) {
      EXPECT_TRUE(runs_once(rt, random_units(size, size, rt.info().max_shared_bytes, 32, 100))) << blocks << " blocks";
      EXPECT_TRUE(runs_once(rt, {{0, 100, 32}}));
      rt.park();
    }
  }
}

TEST_P(units, that_are_costly_start_early) {
  auto rt = make_plain_runtime(settings(), {.blocks = 1});
  auto mixed = random_units(scaled(20'000, 3000), 3, 20'000, 4);
  for (probe_unit& each : mixed) each.cost = 1;
  const u32 last = mixed.back().id;
  mixed.back() = {.id = last, .cost = 1000};
  // It may wait while each queue before its own is started, which takes up to a few hundred units.
  for (const form how : {form::from_the_host, form::planned, form::binned_on_the_device}) {
    EXPECT_LT(turn_of(last, rt, mixed, how), mixed.size() / 2) << "form " << static_cast<int>(how);
  }
}

TEST_P(units, get_automatic_widths_that_follow_their_bytes) {
  auto rt = make_plain_runtime(settings());
  std::vector<probe_unit> mixed = random_units(scaled(10'000, 600), 4, 256);
  mixed[1].bytes = 12'000;
  mixed[2].bytes = static_cast<u32>(rt.info().max_shared_bytes);
  for (probe_unit& each : mixed) each.warps = auto_warps;
  const auto runs = rt.make_buffer<u32>(mixed.size());
  const auto widths = rt.make_buffer<u32>(mixed.size());
  rt.submit(probe{.runs = runs.data(), .widths = widths.data()}, mixed).wait();
  EXPECT_TRUE(all_equal(runs, 1));
  std::vector<u32> first_four = widths.to_host();
  first_four.resize(4);
  EXPECT_THAT(first_four, ::testing::ElementsAre(1, 8, 32, 1));
}

TEST_P(units, spill_to_a_pool_smaller_than_their_total) {
  options small_pool = settings();
  small_pool.spill_bytes = 2 << 20;
  for (const bool checked : {false, true}) {
    small_pool.checked = checked;
    auto rt = make_plain_runtime(small_pool);
    auto mixed = random_units(scaled(2000, 60), 5, rt.info().max_spill_bytes, 32);
    mixed[0].bytes = static_cast<u32>(rt.info().max_spill_bytes);
    mixed[1].bytes = static_cast<u32>(rt.info().max_shared_bytes + 1);
    EXPECT_TRUE(runs_once<spilling_probe>(rt, mixed));
  }
}

TEST_P(units, may_be_indices) {
  auto rt = make_plain_runtime(settings());
  for (const u32 size : {0U, 1U, 20U, 300U, scaled(1'000'000, 5000)}) {
    for (const u32 step : {0U, 700U}) {
      const auto runs = rt.make_buffer<u32>(size);
      rt.submit_n(count{.runs = runs.data(), .bytes_step = step}, size).wait();
      EXPECT_TRUE(all_equal(runs, 1)) << size << " units, step " << step;
    }
  }
}

TEST_P(units, in_a_plan_replay_with_new_arguments_all_in_flight) {
  const shared_word gate{GetParam()};
  auto rt = make_plain_runtime(settings());
  const auto held_runs = rt.make_buffer<u32>(1);
  for (const u32 size : {0U, 1U, scaled(20'000, 200)}) {
    std::vector<buffer<u32>> runs(40);
    for (buffer<u32>& each : runs) each = rt.make_buffer<u32>(size);
    const plan<probe> planned = rt.make_plan(probe{}, random_units(size, 6, 50'000, 3, 100));
    EXPECT_EQ(planned.size(), size);

    gate.set(0);
    const batch stuck = rt.submit_n(count{.runs = held_runs.data(), .held = 1, .gate = gate.get()}, 1);
    const submit_options held_back{.overlap = true, .after = {stuck}};
    for (const buffer<u32>& each : runs) rt.submit(probe{each.data()}, planned, held_back);
    EXPECT_FALSE(stuck.ready()) << "a replay waited for the one before";
    gate.set(1);
    for (const buffer<u32>& each : runs) EXPECT_TRUE(all_equal(each, 1));
  }
}

TEST_P(units, in_device_memory_run_once_even_if_the_bound_is_wrong) {
  auto rt = make_plain_runtime(settings());
  for (const u32 size : {0U, 1U, 31U, scaled(50'000, 500)}) {
    for (const demand most : {demand{half_the_arena(rt), 32, 1000}, demand{}, demand{20'000, 2}, demand{1 << 30, 33},
                              demand{-1, 0}, demand{1e30, auto_warps}}) {
      const auto on_device = rt.make_buffer(random_units(size, 7, half_the_arena(rt), 32, 1000));
      const auto runs = rt.make_buffer<u32>(size);
      rt.submit(probe{runs.data()}, device_units<probe_unit>{on_device.data(), size, most}).wait();
      EXPECT_TRUE(all_equal(runs, 1)) << size << " units";
    }
  }
}

TEST_P(units, in_a_chain_of_single_batches_all_run_though_each_needs_a_larger_grant) {
  const shared_word gate{GetParam()};
  auto rt = make_plain_runtime({.backend = GetParam(), .idle_timeout = 1h});
  const auto first = rt.make_buffer<u32>(1);
  const auto runs = rt.make_buffer<u32>(8);
  for (u32 round = 1; round <= 5; ++round) {
    gate.set(0);
    rt.submit_n(count{.runs = first.data(), .held = 1, .gate = gate.get()}, 1);
    std::this_thread::sleep_for(5ms);
    batch last;
    for (u32 id = 0; id < runs.size(); ++id) {
      last = rt.submit(probe{runs.data()}, std::vector<probe_unit>{{id, id * 2000, static_cast<int>(1 + id / 3)}});
    }
    std::this_thread::sleep_for(20ms);  // so that they are all waiting when the first ends
    gate.set(1);
    last.wait();
    EXPECT_TRUE(all_equal(runs, round));
  }
}

TEST_P(units, run_once_through_many_laps_of_a_tiny_ring_whose_counters_wrap) {
  auto rt = make_plain_runtime(settings(), {.ring_slots = 2, .counter_origin = ~0U - 20});
  const u32 size = 600;
  const auto runs = rt.make_buffer<u32>(size);
  std::vector<u32> expected(size);
  std::mt19937 random{8};
  for (u32 round = 0; round < scaled(5000, 120); ++round) {
    const u32 part = round % 16 == 0 ? size : round % 3 == 0 ? 1 : random() % 50;
    rt.submit(probe{runs.data()}, random_units(part, round, 40'000, 3), {.overlap = round % 4 != 0});
    for (u32 id = 0; id < part; ++id) ++expected[id];
    if (round % 5 == 0 && round < 110) rt.park();
  }
  EXPECT_EQ(runs.to_host(), expected);
}

}  // namespace
}  // namespace warploom::test
