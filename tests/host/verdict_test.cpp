// What the error of a batch says.
#include "ring/verdict.hpp"

#include "support/fixture.hpp"

namespace warploom::test {
namespace {

TEST(verdicts, count_submitted_units_and_not_their_descendants) {
  const auto say = [](u32 units, bool spawns) {
    return [=] { detail::throw_verdict({.failures = {{0, 3}}, .unlisted = 900}, units, spawns); };
  };
  EXPECT_THAT(say(1, true), ::testing::ThrowsMessage<batch_error>(::testing::StartsWith("1 of 1 units failed")));
  EXPECT_THAT(say(5000, true), throws_with<batch_error>("at least 1 of 5000 units failed", "900 failures"));
  EXPECT_THAT(say(5000, false), throws_with<batch_error>("901 of 5000 units failed"));
}

}  // namespace
}  // namespace warploom::test
