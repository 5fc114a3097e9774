// Work that makes work.
#include <numeric>

#include "support/spawning_tasks.cuh"

namespace warploom::test {
namespace {

using spawning = backend_test;
WARPLOOM_TEST_ON_BOTH(spawning);

/// Random trees, with the roots first and each node's descendants consecutive.
class forest {
 public:
  forest(const spawning_runtime& rt, u32 roots, u32 size, u32 seed, bool failures)
      : nodes(roots), most_bytes_{most_of_the_arena(rt)}, random_{seed}, failures_{failures} {
    for (u32 root = 0; root < roots; ++root) grow(root, root, size / roots);
  }

  std::vector<tree_node> nodes;
  std::vector<failure> expected_failures;

 private:
  void grow(u32 id, u32 root, u32 budget) {
    const u32 widest = random_() % 16 == 0 ? 150 : 4;
    const u32 children = budget == 0 ? 0 : 1 + random_() % std::min(budget, widest);
    const auto first = static_cast<u32>(nodes.size());
    tree_node node{.first_child = children != 0 ? first : id, .children = children, .parent = nodes[id].parent};
    node.bytes = random_() % 40 == 0 ? random_() % most_bytes_ : random_() % 2000;
    node.warps = random_() % 20 == 0 ? 1 + random_() % 32 : 1;
    node.spawns = static_cast<tree_node::way>(random_() % 4);
    if (failures_ && random_() % 200 == 0) {
      node.fail_with = 1 + static_cast<int>(root);
      if (expected_failures.empty() || expected_failures.back().unit != root)
        expected_failures.push_back({root, node.fail_with});
    }
    nodes.resize(first + children, {.parent = id});
    for (u32 child = 0, left = budget - children; child < children; ++child) {
      const u32 share = child + 1 == children ? left : random_() % (std::min(left, 2 * left / (children - child)) + 1);
      grow(first + child, root, share);
      left -= share;
    }
    node.size = 1 + static_cast<u32>(nodes.size()) - first;
    nodes[id] = node;
  }

  u32 most_bytes_;
  std::mt19937 random_;
  bool failures_;
};

struct forest_on_device {
  forest_on_device(spawning_runtime& rt, const forest& trees, u32 root_count)
      : nodes{rt.make_buffer(trees.nodes)},
        runs{rt.make_buffer<u32>(nodes.size())},
        joins{rt.make_buffer<u32>(nodes.size())} {
    std::vector<u32> indices(root_count);
    std::iota(indices.begin(), indices.end(), 0);
    roots = rt.make_buffer(indices);
  }

  batch submit(spawning_runtime& rt, const submit_options& how = {}) const {
    return rt.submit(visit_node{{nodes.data(), runs.data(), joins.data()}},
                     device_units<u32>{roots.data(), roots.size(), {most_of_the_arena(rt), 32}}, how);
  }

  buffer<tree_node> nodes;
  buffer<u32> runs;
  buffer<u32> joins;
  buffer<u32> roots;
};

TEST_P(spawning, random_trees_run_each_unit_once_and_each_continuation_after_its_descendants) {
  for (u32 seed = 1; seed <= 6; ++seed) {
    auto rt =
        make_spawning_runtime(settings(), {.blocks = seed == 3 ? 1U : 0U, .counter_origin = ~0U - 50, .seed = seed});
    const u32 roots = seed % 2 == 0 ? scaled(500, 20) : 1;
    const forest trees{rt, roots, scaled(20'000, 1000), seed, seed > 3};
    const forest_on_device job{rt, trees, roots};
    const batch submitted = job.submit(rt);
    EXPECT_TRUE(submitted.failures() == trees.expected_failures) << "seed " << seed;
    EXPECT_EQ(submitted.progress(), roots);
    EXPECT_TRUE(all_equal(job.runs, 1)) << "seed " << seed;
    const std::vector<u32> joins = job.joins.to_host();
    for (u32 id = 0; id < joins.size(); ++id) {
      ASSERT_EQ(joins[id], trees.nodes[id].spawns == tree_node::way::with_continuation ? 1 : 0)
          << "seed " << seed << ", node " << id;
    }
  }
}

TEST_P(spawning, cancelled_trees_repeat_nothing_and_leave_no_node_behind) {
  const shared_word started{GetParam()};
  options tight = settings();
  tight.spawn_capacity = 2048;
  auto rt = make_spawning_runtime(tight);
  const forest trees{rt, 4, 1000, 1, false};
  for (u32 round = 0; round < scaled(200, 8); ++round) {
    const forest_on_device job{rt, trees, 4};
    const batch submitted = job.submit(rt);
    submitted.wait_for((on_gpu() ? 2us : 3000us) * round);
    submitted.cancel();
    EXPECT_THAT(submitted.failures(), ::testing::IsEmpty());
    EXPECT_THAT(job.runs.to_host(), ::testing::Each(::testing::Le(1)));
    EXPECT_THAT(job.joins.to_host(), ::testing::Each(::testing::Le(1)));
  }
  // Those may have ended before the cancel, or not have begun. An endless chain is cut for sure.
  const auto links = rt.make_buffer<u64>(1);
  const batch endless = rt.submit_n(fan_out{links.data(), ~0U, 1, false, started.get()}, 1);
  started.await();
  endless.cancel();
  EXPECT_THAT([&] { endless.wait(); }, throws_with<batch_error>("cancelled"));

  // This takes every node at once, so it fails if one has leaked.
  rt.park();
  const auto total = rt.make_buffer<u64>(1);
  rt.submit_n(fan_out{total.data(), 1, 2048}, 1).wait();
  EXPECT_EQ(total.to_host()[0], 2049);
}

TEST_P(spawning, wide_and_deep_jobs_need_far_fewer_nodes_than_they_have_units) {
  options modest = settings();
  modest.spawn_capacity = scaled(1 << 18, 2048);
  auto rt = make_spawning_runtime(modest);
  const auto units_run = [&](u32 roots, u32 depth, u32 fan, bool alternate) {
    const auto total = rt.make_buffer<u64>(1);
    rt.submit(fan_out{total.data(), depth, fan, alternate}, std::vector<u32>(roots, 0)).wait();
    return total.to_host()[0];
  };
  const u32 depth = scaled(21, 13);
  EXPECT_EQ(units_run(1, depth, 2, false), (u64{2} << depth) - 1);
  EXPECT_EQ(units_run(1, depth - 1, 2, true), (u64{1} << depth) - 1);
  EXPECT_EQ(units_run(1, 5000, 1, true), 5001);
  const u32 roots = scaled(500'000, 3000);
  EXPECT_EQ(units_run(roots, 1, 3, false), roots * 4);
}

TEST_P(spawning, a_full_pool_fails_the_unit_and_names_the_option) {
  options tiny = settings();
  tiny.spawn_capacity = 32;
  auto rt = make_spawning_runtime(tiny);
  const auto total = rt.make_buffer<u64>(1);
  const batch greedy = rt.submit_n(fan_out{total.data(), 1, 50}, 1);
  EXPECT_THAT([&] { greedy.wait(); }, throws_with<batch_error>("unit 0", "options::spawn_capacity"));
  rt.park();
  EXPECT_NO_THROW(rt.submit_n(fan_out{total.data(), 1, 32}, 1).wait());
}

TEST_P(spawning, an_endless_tree_gives_way_to_high_priority_and_can_be_cancelled) {
  const shared_word started{GetParam()};
  auto rt = make_spawning_runtime(settings());
  const auto total = rt.make_buffer<u64>(1);
  const auto runs = rt.make_buffer<u32>(300);
  const batch endless = rt.submit_n(fan_out{total.data(), 45, 2, false, started.get()}, 1);
  started.await();
  EXPECT_FALSE(endless.wait_for(20ms));
  rt.submit_n(count{.runs = runs.data(), .bytes_step = most_of_the_arena(rt) / 52}, 300, {.high_priority = true})
      .wait();
  endless.cancel();
  EXPECT_THAT([&] { endless.wait(); }, throws_with<batch_error>("cancelled"));
  EXPECT_TRUE(all_equal(runs, 1));
}

TEST_P(spawning, descendants_that_overflow_the_failure_log_still_count_as_one_unit) {
  if (!on_gpu()) GTEST_SKIP() << "the CPU back end would take minutes to fill the log";
  auto rt = make_spawning_runtime(settings());
  const auto total = rt.make_buffer<u64>(1);
  const batch tree = rt.submit_n(fan_out{.total = total.data(), .depth = 21, .fan = 2, .fail_with = 3}, 1);
  EXPECT_THAT([&] { tree.wait(); },
              ::testing::ThrowsMessage<batch_error>(::testing::StartsWith("1 of 1 units failed")));
  EXPECT_THAT(tree.failures(), ::testing::ElementsAre(failure{0, 3}));
}

TEST_P(spawning, each_thread_of_any_group_can_bring_a_child) {
  auto rt = make_spawning_runtime(settings());
  for (const u32 warps : {1, 3, 32}) {
    const u32 depth = on_gpu() || warps == 1 ? 2 : 1;
    const u64 children = warps * 32;
    u64 expected = 1;
    for (u64 level = 1, units = 1, numbers = 0; level <= depth; ++level) {
      numbers = numbers * 1024 * children + units * children * (children - 1) / 2;
      units *= children;
      expected += numbers + units;
    }
    const auto total = rt.make_buffer<u64>(1);
    rt.submit_n(each_thread{total.data(), depth, warps}, 1).wait();
    EXPECT_EQ(total.to_host()[0], expected) << warps << " warps";
  }
}

TEST_P(spawning, children_of_threads_fail_their_unit_if_the_pool_is_full_and_leave_it_whole) {
  options tiny = settings();
  tiny.spawn_capacity = 64;
  auto rt = make_spawning_runtime(tiny);
  const auto total = rt.make_buffer<u64>(1);
  const batch greedy = rt.submit_n(each_thread{total.data(), 1, 32}, 1);
  EXPECT_THAT([&] { greedy.wait(); }, throws_with<batch_error>("unit 0", "options::spawn_capacity"));
  rt.park();
  EXPECT_NO_THROW(rt.submit_n(each_thread{total.data(), 1, 2}, 1).wait());
}

TEST_P(spawning, each_level_of_a_fork_and_join_sees_all_of_the_last) {
  auto rt = make_spawning_runtime(settings());
  const u32 levels = scaled(300, 6);
  for (const auto& [width, bytes_step, warps] :
       {std::tuple{2U, 0U, 1U}, {22U, 0U, 1U}, {100U, 50U, 1U}, {100U, 500U, 1U}, {10U, 0U, 3U}, {700U, 0U, 1U}}) {
    const auto runs = rt.make_buffer<u32>(width);
    const count children{.runs = runs.data(), .bytes_step = bytes_step, .warps = warps};
    EXPECT_NO_THROW(rt.submit_n(sweep{children, width, levels}, 1).wait()) << width << " children";
    EXPECT_TRUE(all_equal(runs, levels));
  }
}

TEST_P(spawning, works_under_launch) {
  auto rt = make_spawning_runtime(settings());
  const auto total = rt.make_buffer<u64>(1);
  const fan_out task{total.data(), 6, 2};
  const auto planned = rt.make_plan(task, std::vector<u32>(3, 0));
  rt.launch(task, planned);
  rt.launch(task, planned).wait();
  EXPECT_EQ(total.to_host()[0], 2 * 3 * 127);
}

}  // namespace
}  // namespace warploom::test
