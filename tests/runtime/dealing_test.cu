// Short batches in the resident kernel, which are dealt to blocks before their turn has come.
#include <thread>

#include "support/tasks.cuh"

namespace warploom::test {
namespace {

class dealing : public backend_test {
 protected:
  void SetUp() override {
    backend_test::SetUp();
    if (IsSkipped()) return;
    gate = std::make_unique<shared_word>(GetParam());
    started = std::make_unique<shared_word>(GetParam());
  }

  count gated(const buffer<u32>& runs, u32 held = 1) const {
    return {.runs = runs.data(), .held = held, .gate = gate->get(), .started = started->get()};
  }

  std::unique_ptr<shared_word> gate;
  std::unique_ptr<shared_word> started;
};
WARPLOOM_TEST_ON_BOTH(dealing);

TEST_P(dealing, keeps_a_chain_in_order_and_its_writes_visible) {
  for (const u32 ring_slots : {2U, 1024U}) {
    auto rt =
        make_plain_runtime(settings(), {.ring_slots = ring_slots, .counter_origin = ~0U - 20, .seed = ring_slots});
    for (const u32 rows : {2U, 37U, scaled(5000, 70)}) {
      const buffer<u32> sides[] = {rt.make_buffer<u32>(rows * 32), rt.make_buffer<u32>(rows * 32)};
      std::vector<batch> chain(scaled(3000, 30));
      for (u32 step = 0; step < chain.size(); ++step) {
        chain[step] = rt.submit_n(shift{sides[step % 2].data(), sides[1 - step % 2].data(), rows * 32}, rows);
      }
      chain.back().wait();
      EXPECT_TRUE(std::ranges::all_of(chain, &batch::ready));
      EXPECT_TRUE(all_equal(sides[0], chain.size())) << rows << " rows";
    }
  }
}

TEST_P(dealing, runs_each_unit_of_overlapping_batches_once_and_names_those_that_fail) {
  auto rt = make_plain_runtime(settings());
  for (const u32 size : {3U, 32U, scaled(500, 50), scaled(3000, 20)}) {
    auto units = with_auto_warps(random_units(size, size, on_gpu() ? 40'000 : 9000, 1, 100));
    units[size / 2].fail_with = 9;
    const auto runs = rt.make_buffer<u32>(size);
    const plan<probe> planned = rt.make_plan(probe{}, units);
    std::vector<batch> all;
    for (u32 each = 0; each < scaled(400, 8); ++each) {
      const submit_options how{.wait_for_stream = false, .overlap = each % 50 != 3};
      all.push_back(each % 4 == 0 ? rt.submit(probe{runs.data()}, units, how)
                                  : rt.submit(probe{runs.data()}, planned, how));
    }
    for (const batch& each : all) ASSERT_THAT(each.failures(), ::testing::ElementsAre(failure{size / 2, 9}));
    EXPECT_TRUE(all_equal(runs, all.size())) << size << " units";
  }
}

TEST_P(dealing, holds_later_batches_back_when_one_between_is_cancelled) {
  auto rt = make_plain_runtime(settings());
  const buffer<u32> runs[] = {rt.make_buffer<u32>(8), rt.make_buffer<u32>(8), rt.make_buffer<u32>(8)};
  rt.submit_n(gated(runs[0]), 8);
  const batch dropped = rt.submit_n(count{runs[1].data()}, 8);
  const batch last = rt.submit_n(count{runs[2].data()}, 8);
  started->await();
  dropped.cancel();
  EXPECT_FALSE(last.wait_for(100ms));
  gate->set(1);
  EXPECT_THAT([&] { dropped.wait(); }, throws_with<batch_error>("cancelled after 0 of its 8 units"));
  EXPECT_TRUE(all_equal(runs[1], 0));
  EXPECT_TRUE(all_equal(runs[2], 1));
}

TEST_P(dealing, lets_others_pass_blocks_that_are_stuck_or_waiting) {
  auto rt = make_plain_runtime({.backend = GetParam(), .idle_timeout = 1h});
  const u32 size = 4 * (rt.info().blocks - 1);
  const auto held = rt.make_buffer<u32>(size);
  const auto runs = rt.make_buffer<u32>(size);
  rt.submit_n(gated(held, size), size);
  for (int each = 0; each < 8; ++each) rt.submit_n(count{held.data()}, size);
  started->await();
  for (const bool high_priority : {true, false}) {
    EXPECT_TRUE(rt.submit_n(count{runs.data()}, size, {.overlap = true, .high_priority = high_priority}).wait_for(30s));
  }
  gate->set(1);
  EXPECT_TRUE(all_equal(held, 9));
  EXPECT_TRUE(all_equal(runs, 2));
}

TEST_P(dealing, shows_the_progress_of_a_piece_and_drops_its_rest) {
  auto rt = make_plain_runtime({.backend = GetParam(), .idle_timeout = 1h});
  const u32 round = 32 * (rt.info().blocks - 1);
  const auto runs = rt.make_buffer<u32>(5 * round);
  const submit_options how{.overlap = true};  // or five turns would go to crews
  const batch one_stuck = rt.submit_n(gated(runs), runs.size(), how);
  while (one_stuck.progress() != runs.size() - 1) std::this_thread::sleep_for(1ms);
  EXPECT_EQ(one_stuck.running().at(0).unit, 0);
  gate->set(1);
  one_stuck.wait();

  gate->set(0);
  const batch all_stuck = rt.submit_n(gated(runs, runs.size()), runs.size(), how);
  while (all_stuck.running().size() < round) std::this_thread::sleep_for(1ms);
  all_stuck.cancel();
  std::this_thread::sleep_for(100ms);
  gate->set(1);
  EXPECT_THAT([&] { all_stuck.wait(); }, throws_with<batch_error>("cancelled"));
  const std::vector<u32> counted = runs.to_host();
  EXPECT_EQ(std::ranges::count(counted, 2U), all_stuck.progress());
  EXPECT_LT(all_stuck.progress(), 4 * round);
}

}  // namespace
}  // namespace warploom::test
