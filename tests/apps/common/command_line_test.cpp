#include "common/command_line.hpp"

#include <gmock/gmock.h>

namespace warploom::app {
namespace {

using testing::HasSubstr;

class command_line_test : public testing::Test {
 protected:
  command_line_test() {
    line.option("INPUT", input, "A file");
    line.option("--count", count, "How many");
    line.option("--shift", shift, "How far", -5, 5);
    line.byte_size("--memory", memory, "How much");
    line.choice("--shape", shape, {"flat", "round"}, "Which");
  }

  int run(std::vector<const char*> words, const std::function<void()>& body = [] {}) {
    words.insert(words.begin(), "demo");
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const int code = line.run(static_cast<int>(words.size()), words.data(), body);
    errors = testing::internal::GetCapturedStderr();
    output = testing::internal::GetCapturedStdout();
    return code;
  }

  common_options common;
  command_line line{"demo", "Shows things.", common};
  std::string input;
  unsigned count = 7;
  int shift = 0;
  std::uint64_t memory = 0;
  std::string shape = "flat";
  std::string output;
  std::string errors;
};

TEST_F(command_line_test, binds_every_kind_of_option) {
  ASSERT_EQ(run({"in.txt", "--count", "010", "--shift", "-3", "--memory", "2MiB", "--shape", "round", "--backend",
                 "cpu", "-o", "out.txt", "--compare"}),
            0)
      << errors;
  EXPECT_EQ(input, "in.txt");
  EXPECT_EQ(count, 10U);
  EXPECT_EQ(shift, -3);
  EXPECT_EQ(memory, 2U << 20);
  EXPECT_EQ(shape, "round");
  EXPECT_EQ(common.backend, backend_choice::cpu);
  EXPECT_EQ(common.output, "out.txt");
  EXPECT_TRUE(common.compare);
  EXPECT_TRUE(line.given("--count"));
}

TEST_F(command_line_test, keeps_the_defaults) {
  ASSERT_EQ(run({}), 0);
  EXPECT_EQ(count, 7U);
  EXPECT_EQ(common.backend, backend_choice::automatic);
  EXPECT_FALSE(line.given("--count"));
}

TEST_F(command_line_test, help_and_version_skip_the_work) {
  const auto body = [] { ADD_FAILURE(); };
  EXPECT_EQ(run({"--help"}, body), 0);
  EXPECT_THAT(output, HasSubstr("--backend"));
  EXPECT_EQ(run({"--version"}, body), 0);
  EXPECT_THAT(output, testing::MatchesRegex("demo [0-9.]+\n"));
}

TEST_F(command_line_test, a_wrong_option_is_one_line_that_names_it) {
  const std::vector<std::vector<const char*>> mistakes = {
      {"--nonsense"},       {"--count"},      {"--count", "-1"},    {"--count", "1.5"},   {"--count", "99999999999"},
      {"--memory", "much"}, {"--shift", "6"}, {"--shape", "cubic"}, {"--backend", "tpu"}, {"--memory", "-1"}};
  for (const auto& words : mistakes) {
    EXPECT_EQ(run(words), exit_usage) << words.back();
    EXPECT_THAT(errors, testing::MatchesRegex("demo: [^\n]*" + std::string(words[0]) + "[^\n]*\n"));
  }
}

TEST_F(command_line_test, exceptions_become_exit_codes) {
  EXPECT_EQ(run({}, [] { throw std::runtime_error("it broke"); }), exit_failed);
  EXPECT_EQ(errors, "demo: it broke\n");
  EXPECT_EQ(run({}, [] { throw usage_error("not both"); }), exit_usage);
  EXPECT_EQ(run({}, [] { throw std::bad_alloc(); }), exit_failed);
  EXPECT_THAT(errors, HasSubstr("out of memory"));
}

}  // namespace
}  // namespace warploom::app
