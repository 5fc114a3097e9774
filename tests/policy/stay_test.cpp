// The stay that adapts, against programs on a clock that the test sets.
#include <gtest/gtest.h>

#include <warploom/host/stay.hpp>

namespace warploom::detail {
namespace {

using namespace std::chrono_literals;

struct staying_program {
  stay_policy policy;
  stay_policy::clock::time_point now;
  bool lingers = true;  ///< the newest launch
  int wakes = 0;
  std::chrono::microseconds lost{};

  /// After a batch, the program computes for a while, and may wait for a kernel. Then it submits the next.
  void rounds(int count, std::chrono::microseconds computes, bool runs_kernel) {
    for (; count != 0; --count) {
      const std::chrono::microseconds stay = lingers ? 1ms : 12us;
      const bool timed_out = runs_kernel || computes > stay;
      if (runs_kernel) lost += stay;
      now += computes + (runs_kernel ? stay : 0us) + 10us;
      policy.note(timed_out ? stay_policy::arrival::timed_out : stay_policy::arrival::awake, now);
      if (timed_out) lingers = policy.lingers();
      wakes += timed_out ? 1 : 0;
    }
  }
};

TEST(stay_policy, stays_while_batches_follow_each_other) {
  staying_program program;
  program.rounds(1000, 300us, false);
  EXPECT_EQ(program.wakes, 0);
}

TEST(stay_policy, leaves_after_the_first_kernel_that_had_to_wait_and_seldom_tries_again) {
  staying_program program;
  program.rounds(1, 5us, true);
  EXPECT_FALSE(program.lingers);
  program.rounds(10'000, 5us, true);
  EXPECT_LT(program.lost / 10'000, 13us);
}

TEST(stay_policy, never_tries_again_in_a_program_that_is_mostly_idle) {
  staying_program program;
  program.rounds(100, 3ms, true);
  EXPECT_EQ(program.lost, 1ms + 99 * 12us);
}

TEST(stay_policy, comes_back_soon_after_each_pause) {
  staying_program program;
  for (int burst = 0; burst < 10; ++burst) {
    program.rounds(1, 1s, false);
    program.rounds(100, 100us, false);
  }
  EXPECT_EQ(program.wakes, 10 * 5);
}

TEST(stay_policy, comes_back_when_the_kernels_have_stopped) {
  staying_program program;
  program.rounds(5000, 5us, true);
  program.rounds(2100, 100us, false);
  EXPECT_TRUE(program.lingers);
}

TEST(stay_policy, leaves_once_a_batch_has_followed_other_work) {
  stay_policy policy;
  policy.note(stay_policy::arrival::stream_busy, {});
  EXPECT_FALSE(policy.lingers());
}

TEST(idle_timeout, adapts_only_if_it_was_left_alone) {
  options chosen;
  EXPECT_EQ(chosen.idle_timeout, 1ms);
  EXPECT_TRUE(options{chosen}.idle_timeout.adapts());
  EXPECT_FALSE(options{.idle_timeout = 1ms}.idle_timeout.adapts());
  chosen.idle_timeout *= 2;
  EXPECT_FALSE(chosen.idle_timeout.adapts());
}

}  // namespace
}  // namespace warploom::detail
