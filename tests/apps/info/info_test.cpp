#include <gmock/gmock.h>

#include <warploom/warploom.hpp>

#include "apps/common/run_program.hpp"
#include "common/command_line.hpp"
#include "info/occupancy.hpp"

namespace warploom::info {
namespace {

using ::testing::ContainsRegex;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using sizes = std::vector<unit_size>;

constexpr sm_limits a100{
    .sm_bytes = 164 << 10, .block_bytes = 163 << 10, .reserved_bytes = 1 << 10, .blocks = 32, .warps = 64};
constexpr arena_limits arena{.bytes = 160 << 10, .warps = 32};

TEST(unit_sizes, take_a_suffix_and_a_count) {
  EXPECT_THAT(parse_unit_size("0"), FieldsAre(0, 1));
  EXPECT_THAT(parse_unit_size("512B"), FieldsAre(512, 1));
  EXPECT_THAT(parse_unit_size("1.5k"), FieldsAre(1536, 1));
  EXPECT_THAT(parse_unit_size("48KiBx100"), FieldsAre(49152, 100));
  EXPECT_THAT(parse_unit_size("2MBx3"), FieldsAre(2 << 20, 3));
  for (const char* wrong : {"", "K", "-1", "4Q", "4Kx", "4Kx0", "99999999999999999999"}) {
    EXPECT_THROW(parse_unit_size(wrong), app::usage_error) << wrong;
  }
}

TEST(max_size_launch, is_bound_by_its_largest_unit_or_by_blocks_or_by_warps) {
  EXPECT_EQ(units_with_max_size_launch(a100, sizes{{128, 1000}, {40 << 10, 1}}, 1), 4);
  EXPECT_EQ(units_with_max_size_launch(a100, sizes{{(40 << 10) + 1, 1}}, 1), 3);
  EXPECT_EQ(units_with_max_size_launch(a100, sizes{{0, 1}}, 1), 32);
  EXPECT_EQ(units_with_max_size_launch(a100, sizes{{0, 1}}, 8), 8);
  EXPECT_EQ(units_with_max_size_launch(a100, sizes{{164 << 10, 1}}, 1), 0);
}

TEST(arena_occupancy, is_bound_by_the_mean_unit_or_by_warps) {
  EXPECT_EQ(units_with_warploom(arena, sizes{{4 << 10, 3}, {28 << 10, 1}}, 1), 16);
  EXPECT_EQ(units_with_warploom(arena, sizes{{100 << 10, 5}}, 1), 1);
  EXPECT_EQ(units_with_warploom(arena, sizes{{0, 1}}, 1), 32);
  EXPECT_EQ(units_with_warploom(arena, sizes{{128, 1}}, 5), 6);
  EXPECT_EQ(units_with_warploom(arena, sizes{{128, 1}, {161 << 10, 1}}, 1), 0);
}

TEST(info_program, compares_the_two_on_the_cpu_back_end) {
  if (!cpu_available()) GTEST_SKIP() << "built without the CPU back end";
  const test::program_run run = test::run_program({}, "warploom-info", "--backend cpu 1Kx99 100K");
  EXPECT_EQ(run.exit_code, 0) << run.errors;
  EXPECT_THAT(run.output, HasSubstr("CPU back end"));
  EXPECT_THAT(run.output, ContainsRegex("All in one batch +2 +32\n"));
}

TEST(info_program, describes_the_gpu) {
  if (!gpu_available()) GTEST_SKIP() << "no GPU";
  const test::program_run run = test::run_program({}, "warploom-info", "1M");
  EXPECT_EQ(run.exit_code, 0) << run.errors;
  EXPECT_THAT(run.output, ContainsRegex("Registers a thread +[1-9]"));
  EXPECT_THAT(run.output, HasSubstr("may_spill"));
}

TEST(info_program, names_a_size_that_it_cannot_read) {
  const test::program_run run = test::run_program({}, "warploom-info", "1K large");
  EXPECT_EQ(run.exit_code, app::exit_usage);
  EXPECT_THAT(run.errors, HasSubstr("'large' is not a size"));
  EXPECT_EQ(run.output, "");
}

}  // namespace
}  // namespace warploom::info
