// The fixture that runs a test on each back end, under a deadline.
#pragma once

#include <gmock/gmock.h>

#include <warploom/warploom.hpp>

namespace warploom::test {

using namespace std::chrono_literals;
using detail::u32;
using detail::u64;

/// Skips if the back end is missing. Kills the process if the test outlasts its deadline, so that a hang is a failure.
class backend_test : public ::testing::TestWithParam<backend> {
 protected:
  void SetUp() override;
  void TearDown() override;

  static bool on_gpu() { return GetParam() == backend::cuda; }
  options settings() const { return {.backend = GetParam()}; }

  /// The CPU back end is thousands of times slower, so it gets smaller cases.
  u32 scaled(u32 on_the_gpu, u32 on_the_cpu) const { return on_gpu() ? on_the_gpu : on_the_cpu; }
};

/// Makes this process die in `WARPLOOM_TEST_DEADLINE` seconds, or four minutes.
void start_deadline();

/// As `--backend` spells it.
std::string name_of(backend where);

#define WARPLOOM_TEST_ON(suite, ...)                                  \
  INSTANTIATE_TEST_SUITE_P(on, suite, ::testing::Values(__VA_ARGS__), \
                           [](const auto& each) { return ::warploom::test::name_of(each.param); })
#define WARPLOOM_TEST_ON_BOTH(suite) WARPLOOM_TEST_ON(suite, ::warploom::backend::cpu, ::warploom::backend::cuda)

/// A word that the host and running units can both see.
class shared_word {
 public:
  explicit shared_word(backend where);
  ~shared_word();
  shared_word(const shared_word&) = delete;
  shared_word& operator=(const shared_word&) = delete;

  detail::mapped_word<u32>* get() const { return word_; }
  void set(u32 value) const { word_->store(value); }

  /// Blocks until it is not zero.
  void await() const;

 private:
  backend where_;
  detail::mapped_word<u32>* word_ = nullptr;
};

/// For a death test: exits with 1 and the message if `run` throws an `error`, and otherwise with 0.
[[noreturn]] void exit_with_error_of(const std::function<void()>& run);

/// Matches a callable that throws `Error` with all of `parts` in its message.
template <class Error = error, class... Parts>
auto throws_with(const Parts&... parts) {
  return ::testing::ThrowsMessage<Error>(::testing::AllOf(::testing::_, ::testing::HasSubstr(parts)...));
}

}  // namespace warploom::test

#define ASSERT_CUDA(call) ASSERT_EQ(call, cudaSuccess)
