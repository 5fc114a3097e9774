// The spill pool passes from unit to unit, and belongs to one at a time.
#include <warploom/warploom.cuh>

#include "support/fixture.hpp"

namespace warploom::test {
namespace {

using spilling = backend_test;
WARPLOOM_TEST_ON_BOTH(spilling);

constexpr u32 pool_words = 1 << 18;

/// Takes `words` but touches only the one at `at`, so that the pool changes hands often.
struct touch_one_word {
  using unit = u32;
  static constexpr bool portable = true;
  static constexpr bool may_spill = true;
  u32 words;
  u32 at;

  __host__ __device__ demand needs(unit) const { return {.shared_bytes = bytes_for<u32>(words)}; }

  __host__ __device__ void operator()(group& g, unit index) const {
    u32* memory = g.shared<u32>(words).data();
    if (g.thread_rank() == 0) memory[at] = index;
    g.sync();
    if (memory[at] != index) g.fail(1);
  }
};

runtime<touch_one_word> with_small_pool(options settings) {
  settings.spill_bytes = bytes_for<u32>(pool_words);
  return runtime<touch_one_word>{settings};
}

TEST_P(spilling, units_that_each_need_the_whole_pool_take_turns) {
  auto rt = with_small_pool(settings());
  EXPECT_THAT(rt.submit_n(touch_one_word{.words = pool_words, .at = pool_words - 1}, 3000).failures(),
              ::testing::IsEmpty());
}

#ifdef __SANITIZE_ADDRESS__
TEST_P(spilling, address_sanitizer_sees_the_end_of_a_spilled_unit) {
  if (on_gpu()) GTEST_SKIP() << "AddressSanitizer watches only the CPU back end";
  const touch_one_word overrun{.words = pool_words / 2, .at = pool_words / 2};
  EXPECT_DEATH(with_small_pool(settings()).submit_n(overrun, 1).wait(), "use-after-poison");
}
#endif

}  // namespace
}  // namespace warploom::test
