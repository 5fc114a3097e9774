// Plans with edges.
#include "support/graph_runtime.cuh"

namespace warploom::test {
namespace {

using ::testing::ElementsAre;

using graphs = backend_test;
WARPLOOM_TEST_ON_BOTH(graphs);

template <class Task = fold>
::testing::AssertionResult folds_in_order(graph_runtime& rt, const test_graph& graph) {
  const graph_on_device rows{rt, graph};
  const auto values = rt.make_buffer<u32>(graph.units.size());
  const auto task = rows.task<Task>(values);
  return has_folded(rt.submit(task, plan_graph(rt, task, graph.units, graph.edges)), values, graph.expected(0));
}

std::vector<u32> indices_below(u32 size) {
  std::vector<u32> indices(size);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// Each unit from `first` up to `end` after the one before it.
std::vector<edge> chain(u32 first, u32 end) {
  std::vector<edge> edges;
  for (u32 unit = first + 1; unit < end; ++unit) edges.push_back({unit - 1, unit});
  return edges;
}

TEST_P(graphs, each_unit_of_a_random_graph_runs_once_and_sees_its_predecessors_writes) {
  for (u32 seed = 1; seed <= scaled(12, 6); ++seed) {
    options chosen = settings();
    chosen.checked = seed == 4;
    chosen.arena_bytes = seed == 5 ? 1000 : 0;
    const u32 blocks = seed % 3 == 0 ? 1 : 0;
    auto rt = make_graph_runtime(chosen, {.blocks = blocks, .counter_origin = ~0U - 1, .seed = seed});
    const u32 size = scaled(blocks == 1 ? 3000 : 30'000, 250);
    const std::size_t most_bytes = seed % 2 == 0 ? 20'000 : rt.info().max_shared_bytes;
    const std::vector<probe_unit> units = random_units(size, seed, most_bytes, 32, seed % 2 * 100);
    const std::vector<edge> edges = random_edges(size, seed, seed % 4 == 0 ? 5 : size / seed, 3);
    EXPECT_TRUE(folds_in_order(rt, {units, edges, seed})) << "seed " << seed;
    EXPECT_TRUE(folds_in_order(rt, {with_auto_warps(units), edges, seed})) << "seed " << seed << ", automatic";
  }
}

TEST_P(graphs, units_may_spill) {
  auto rt = make_graph_runtime(settings());
  const u32 size = scaled(2000, 60);
  EXPECT_TRUE(folds_in_order<spilling_fold>(rt, {random_units(size, 1, 1 << 20, 8), random_edges(size, 1, 50, 2), 1}));
}

TEST_P(graphs, a_unit_may_have_thousands_of_successors_and_of_predecessors) {
  auto rt = make_graph_runtime(settings());
  const u32 size = scaled(20'000, 2100);
  std::vector<edge> edges;
  for (u32 unit = 1; unit + 1 < size; ++unit) edges.insert(edges.end(), {{0, unit}, {unit, size - 1}, {0, unit}});
  EXPECT_TRUE(folds_in_order(rt, {std::vector<probe_unit>(size), edges, 1}));
}

TEST_P(graphs, a_plan_replays_several_times_at_once_with_other_arguments_beside_other_work) {
  auto rt = make_graph_runtime(settings());
  const u32 size = scaled(5000, 80);
  const planned_graph<> planned{rt, {random_units(size, 1, 30'000, 8), random_edges(size, 1, 100, 2), 1}};
  EXPECT_EQ(planned.whole.size(), size);

  const auto runs = rt.make_buffer<u32>(size);
  const auto spawned = rt.make_buffer<u64>(1);
  const u32 replays = scaled(60, 8);
  std::vector<buffer<u32>> values(replays);
  for (buffer<u32>& each : values) each = rt.make_buffer<u32>(size);
  std::vector<batch> batches;
  for (u32 salt = 0; salt < replays; ++salt) {
    const fold task = planned.task(values[salt], salt);
    batches.push_back(salt % 7 == 6
                          ? rt.launch(task, planned.whole)
                          : rt.submit(task, planned.whole, {.overlap = salt % 8 != 0, .high_priority = salt % 5 == 4}));
    rt.submit_n(count{.runs = runs.data(), .bytes_step = salt % 2 * 1000}, size, {.overlap = true});
    rt.submit_n(fan_out{spawned.data(), 4, 2}, 1, {.overlap = true});
  }
  for (u32 salt = 0; salt < replays; ++salt) {
    EXPECT_TRUE(has_folded(batches[salt], values[salt], planned.graph.expected(salt))) << "replay " << salt;
    EXPECT_THAT(batches[salt].failures(), ::testing::IsEmpty());
  }
  EXPECT_TRUE(all_equal(runs, replays));
  EXPECT_EQ(spawned.to_host()[0], 31 * replays);
}

TEST_P(graphs, a_failure_drops_the_descendants_of_its_unit_and_no_others) {
  auto rt = make_graph_runtime(settings());
  for (u32 seed = 1; seed <= 3; ++seed) {
    const u32 size = scaled(10'000, 200);
    std::vector<probe_unit> units = random_units(size, seed, 3000, 4);
    for (u32 at = size / 2; at < size; at += size / 10) units[at].fail_with = static_cast<int>(at);
    const test_graph graph{units, random_edges(size, seed, size / 8, 2), seed};
    const std::vector<u32> expected = graph.expected(0);
    std::vector<failure> failed;
    for (const probe_unit& each : graph.units) {
      if (each.fail_with != 0 && expected[each.id] != 0) failed.push_back({each.id, each.fail_with});
    }
    const auto dropped = std::ranges::count(expected, 0);
    ASSERT_GT(dropped, 0);

    const graph_on_device rows{rt, graph};
    const auto values = rt.make_buffer<u32>(size);
    const auto planned = plan_graph(rt, fold{}, graph.units, graph.edges);
    const batch submitted = seed == 3 ? rt.launch(rows.task(values), planned)
                                      : rt.submit(rows.task(values), planned, {.track_units = true});
    EXPECT_TRUE(submitted.failures() == failed);
    EXPECT_THAT([&] { submitted.wait(); },
                throws_with<batch_error>("failed with code", "; " + std::to_string(dropped) + " units that depend on"));
    EXPECT_TRUE(has_folded(submitted, values, expected));
    for (u32 id = 0; seed != 3 && id < size; ++id) ASSERT_EQ(submitted.unit_ready(id), expected[id] != 0) << id;
  }
}

TEST_P(graphs, a_unit_that_is_stuck_holds_up_only_its_descendants_and_a_cancel_drops_those) {
  for (const u32 blocks : {1U, 0U}) {
    const shared_word gate{GetParam()};
    auto rt = make_graph_runtime(settings(), {.blocks = blocks});
    const u32 size = scaled(20'000, 400);
    std::vector<edge> edges = chain(size / 2, size);
    for (u32 unit = 1; unit < size / 2; ++unit) edges.push_back({0, unit});
    const auto runs = rt.make_buffer<u32>(size);
    const count task{.runs = runs.data(), .held = 1, .gate = gate.get()};
    const batch submitted = rt.submit(task, plan_graph(rt, task, indices_below(size), edges), {.track_units = true});

    while (submitted.progress() != size / 2) std::this_thread::yield();
    EXPECT_TRUE(submitted.unit_ready(size - 1));
    EXPECT_FALSE(submitted.unit_ready(1));
    EXPECT_THAT(submitted.running(), ElementsAre(::testing::Field(&running_unit::unit, 0)));
    submitted.cancel();
    EXPECT_FALSE(submitted.wait_for(50ms));
    gate.set(1);
    EXPECT_THAT([&] { submitted.wait(); }, throws_with<batch_error>("cancelled"));
    EXPECT_EQ(submitted.progress(), size / 2 + 1);
    EXPECT_EQ(std::ranges::count(runs.to_host(), 1), size / 2 + 1);
  }
}

TEST_P(graphs, a_cancel_at_any_time_leaves_a_whole_start_of_the_graph_and_a_plan_that_still_works) {
  auto rt = make_graph_runtime(settings());
  const u32 size = scaled(3000, 100);
  const planned_graph<> planned{rt, {random_units(size, 1, 3000, 4), random_edges(size, 1, 100, 3), 1}};
  const std::vector<u32> expected = planned.graph.expected(0);
  for (u32 round = 0; round <= scaled(150, 8); ++round) {
    const auto values = rt.make_buffer<u32>(size);
    const batch submitted = rt.submit(planned.task(values), planned.whole);
    const bool is_last = round == scaled(150, 8);
    submitted.wait_for(is_last ? 1h : (on_gpu() ? 4us : 3000us) * round);
    submitted.cancel();
    EXPECT_THAT(submitted.failures(), ::testing::IsEmpty());
    ASSERT_TRUE(has_folded(submitted, values, expected, !is_last)) << "round " << round;
  }
}

TEST_P(graphs, a_long_one_gives_way_to_high_priority_and_moves_to_a_larger_launch) {
  for (const u32 blocks : {1U, 0U}) {
    const shared_word started{GetParam()};
    auto rt = make_graph_runtime(settings(), {.blocks = blocks});
    const u32 chains = scaled(blocks == 1 ? 64 : 5000, 64);
    const u32 size = chains * 400;
    std::vector<edge> edges;
    for (u32 unit = chains; unit < size; ++unit) edges.push_back({unit - chains, unit});
    const auto runs = rt.make_buffer<u32>(size);
    const auto urgent_runs = rt.make_buffer<u32>(64);
    const count slow{.runs = runs.data(), .started = started.get(), .pause_ns = scaled(1'000'000, 20'000'000)};
    const batch long_one = rt.submit(slow, plan_graph(rt, slow, indices_below(size), edges));
    started.await();
    const count large{.runs = urgent_runs.data(), .bytes_step = most_of_the_arena(rt) / 64};
    rt.submit_n(large, 64, {.high_priority = true}).wait();
    rt.submit(large, plan_graph(rt, large, indices_below(64), chain(0, 64)), {.high_priority = true}).wait();
    EXPECT_FALSE(long_one.ready());
    long_one.cancel();
    EXPECT_THAT([&] { long_one.wait(); }, throws_with<batch_error>("cancelled"));
    EXPECT_TRUE(all_equal(urgent_runs, 2));
    EXPECT_EQ(std::ranges::count(runs.to_host(), 1), long_one.progress());
  }
}

TEST_P(graphs, go_on_in_the_next_launch_whenever_theirs_is_relieved) {
  auto rt = make_graph_runtime(settings());
  const u32 size = scaled(3000, 100);
  const planned_graph<> planned{rt, {random_units(size, 1, 500, 2), random_edges(size, 1, 10, 3), 1}};
  const std::vector<u32> expected = planned.graph.expected(0);
  const auto runs = rt.make_buffer<u32>(8);
  const count large{.runs = runs.data(), .bytes_step = most_of_the_arena(rt) / 8};
  const u32 rounds = scaled(200, 20);
  for (u32 round = 0; round < rounds; ++round) {
    const auto values = rt.make_buffer<u32>(size);
    rt.park();  // so that the graph starts with a small arena
    const batch submitted = rt.submit(planned.task(values), planned.whole);
    submitted.wait_for((on_gpu() ? 4us : 1000us) * round);
    rt.submit_n(large, runs.size(), {.overlap = true}).wait();
    ASSERT_TRUE(has_folded(submitted, values, expected)) << "round " << round;
  }
  EXPECT_TRUE(all_equal(runs, rounds));
}

TEST_P(graphs, the_critical_path_starts_ahead_of_units_that_nothing_waits_for) {
  auto rt = make_graph_runtime(settings(), {.blocks = 1});
  const u32 size = 400;
  const auto runs = rt.make_buffer<u32>(size);
  const shared_word gate{GetParam()};
  // All but the last five are stuck, and would fill the block.
  const count task{.runs = runs.data(), .held = size - 5, .gate = gate.get()};
  const batch submitted =
      rt.submit(task, plan_graph(rt, task, indices_below(size), chain(size - 5, size)), {.track_units = true});
  while (!submitted.unit_ready(size - 1)) std::this_thread::yield();
  gate.set(1);
  EXPECT_TRUE(all_equal(runs, 1));
}

TEST_P(graphs, make_plan_refuses_a_cycle_and_an_edge_to_nowhere) {
  auto rt = make_graph_runtime(settings());
  const auto plan_with = [&](const std::vector<edge>& edges) {
    return [&rt, edges] { plan_graph(rt, count{}, indices_below(10), edges); };
  };
  EXPECT_THAT(plan_with({{0, 1}, {1, 7}, {7, 8}, {8, 7}, {8, 2}}), throws_with("cycle", "unit 7 waits for unit 8"));
  EXPECT_THAT(plan_with({{0, 1}, {4, 10}}), throws_with("edge 1 names unit 10", "10 units"));
  EXPECT_THAT([&] { plan_graph(rt, fold{}, {{.id = 0}, {.id = 1, .warps = 33}}, {{0, 1}}); },
              throws_with("unit 1", "33"));

  const auto runs = rt.make_buffer<u32>(10);
  rt.submit(count{runs.data()}, plan_graph(rt, count{}, indices_below(10), {}));
  EXPECT_TRUE(all_equal(runs, 1));
}

using captured_graphs = backend_test;
WARPLOOM_TEST_ON(captured_graphs, backend::cuda);

TEST_P(captured_graphs, start_afresh_at_each_replay) {
  auto rt = make_graph_runtime(settings());
  const test_graph graph{random_units(5000, 1, 30'000, 8), random_edges(5000, 1, 100, 2), 1};
  const graph_on_device rows{rt, graph};
  const auto values = rt.make_buffer<u32>(5000);
  const owned_stream stream;
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t replay = nullptr;
  {
    const auto planned = plan_graph(rt, fold{}, graph.units, graph.edges);
    ASSERT_CUDA(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
    ASSERT_CUDA(cudaMemsetAsync(values.data(), 0, values.size() * sizeof(u32), stream.get()));
    rt.launch(rows.task(values), planned, stream);
    ASSERT_CUDA(cudaStreamEndCapture(stream.get(), &captured));
  }
  ASSERT_CUDA(cudaGraphInstantiate(&replay, captured));
  ASSERT_CUDA(cudaGraphDestroy(captured));
  for (u32 round = 0; round < 5; ++round) {
    ASSERT_CUDA(cudaGraphLaunch(replay, stream.get()));
    ASSERT_CUDA(cudaStreamSynchronize(stream.get()));
    EXPECT_TRUE(values.to_host() == graph.expected(0)) << "round " << round;
  }
  ASSERT_CUDA(cudaGraphExecDestroy(replay));
}

}  // namespace
}  // namespace warploom::test
