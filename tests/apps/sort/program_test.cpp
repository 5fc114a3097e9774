// warploom-sort as a user runs it.

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "apps/common/program_test.hpp"

namespace warploom::sort {
namespace {

using testing::HasSubstr;

class sort_program : public test::program_test {
 protected:
  sort_program() : program_test("warploom-sort") {}
};
WARPLOOM_TEST_ON_BOTH(sort_program);

TEST_P(sort_program, checks_a_generated_input) {
  const auto result = run("--segments 50 --shape equal --median 600");
  ASSERT_EQ(result.exit_code, 0) << result.errors;
  EXPECT_THAT(result.errors, HasSubstr("Sorted 30000 keys in 50 segments"));
  EXPECT_THAT(result.errors, HasSubstr("matches the reference"));
  EXPECT_THAT(result.errors, HasSubstr(on_gpu() ? "GPU" : "CPU"));
  EXPECT_EQ(result.output, "");
}

TEST_P(sort_program, writes_a_sorted_line_for_each_record) {
  folder.write("in.fa", ">a\nACGTACGTAC\n>b\n>c\n" + std::string(700, 'A') + "\n");
  ASSERT_EQ(run("in.fa -o out").exit_code, 0);
  std::vector<std::size_t> lengths;
  std::istringstream lines(folder.read("out"));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    const std::vector<std::uint32_t> keys{std::istream_iterator<std::uint32_t>(words), {}};
    EXPECT_TRUE(std::ranges::is_sorted(keys));
    lengths.push_back(keys.size());
  }
  EXPECT_THAT(lengths, testing::ElementsAre(10, 0, 700));
}

TEST_P(sort_program, reads_standard_input) {
  folder.write("in.fa", ">a\nACGTA\n>b\nAC\n");
  EXPECT_THAT(run("- <in.fa").errors, HasSubstr("Sorted 7 keys in 2 segments"));
}

TEST_P(sort_program, sorts_the_keys_of_a_file_and_keeps_its_empty_segments) {
  const std::string sorted = "\n1 2 10 4294967295\n\n0\n7 7\n\n";
  folder.write("keys", "\n10 4294967295 2 1\n\n0\n7 7\n\n");
  EXPECT_EQ(run("--keys keys").output, sorted);
  ASSERT_EQ(run("--keys - -o keys <keys").exit_code, 0);
  EXPECT_EQ(folder.read("keys"), sorted);
  folder.write("saved", "\xEF\xBB\xBF\r\n 1e1\t4294967295  +2 1.0 \r\n \r\n0\r\n7 7\r\n\r\n");
  EXPECT_EQ(run("--keys saved").output, sorted);
  folder.write("unended", "3 1");
  EXPECT_EQ(run("--keys unended").output, "1 3\n");
}

TEST_P(sort_program, sorts_a_file_without_keys) {
  folder.write("none", "");
  const auto result = run("--keys none");
  EXPECT_EQ(result.exit_code, 0) << result.errors;
  EXPECT_THAT(result.errors, HasSubstr("Sorted 0 keys in 0 segments"));
}

TEST_P(sort_program, refuses_a_bad_key_with_its_line) {
  for (const std::string key : {"-1", "4294967296", "1.5", "x", "0x10", "1,2"}) {
    folder.write("keys", "1 2\n\n3 " + key + " 4\n");
    expect_refusal("--keys keys", 1, "keys:3: bad key '" + key + "'");
  }
  expect_refusal("--keys keys", 1, "only spaces or tabs separate keys");
  expect_refusal("--keys keys --seed 2", 2, "--seed does not apply");
  expect_refusal("--keys keys in.fa", 2, "SEQUENCES does not apply");
}

TEST_P(sort_program, compares_with_cub_on_the_gpu_only) {
  const auto result = run("--segments 600 --compare");
  EXPECT_EQ(result.exit_code, on_gpu() ? 0 : 2) << result.errors;
  EXPECT_THAT(result.errors, HasSubstr(on_gpu() ? "cub::DeviceSegmentedSort" : "--compare needs"));
}

TEST_P(sort_program, names_what_is_wrong_and_keeps_the_output) {
  expect_refusal("missing.fa", 1, "missing.fa");
  expect_refusal("--shape equal --median 24000 --segments 100000", 1, "more than 2147483647 keys");
  expect_refusal("--shape round", 2, "round");
  expect_refusal("--median 30000", 2, "--longest");
  expect_refusal("missing.fa --segments 3", 2, "--segments");
}

}  // namespace
}  // namespace warploom::sort
