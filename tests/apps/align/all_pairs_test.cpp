// --all and --top, as a user runs them.
#include <random>

#include "apps/align/program_fixture.hpp"

namespace warploom::align {
namespace {

using testing::HasSubstr;

/// FASTA, with ids from 0 on and few enough bases for many ties.
std::string random_reads(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::string text;
  for (std::size_t id = 0; id < count; ++id) {
    text += ">" + std::to_string(id) + "\n";
    for (auto left = random() % 16; left > 0; --left) text += "ACGT"[random() % 4];
    text += "\n";
  }
  return text;
}

class align_all : public align_program {
 protected:
  void SetUp() override {
    align_program::SetUp();
    folder.write("two.fa", ">w\nWWW\n>c\nCC\n");
    folder.write("three.fa", ">x\nWC\n>y\nWWCC\n>z\nCW\n");
  }

  void expect_rows(const std::string& arguments, const std::string& rows) {
    EXPECT_EQ(run(arguments), 0) << errors;
    EXPECT_EQ(output, rows) << arguments;
  }
};

TEST_F(align_all, writes_by_query_and_then_by_target_and_reports_its_speed) {
  const std::string rows = "w\tx\t11\nw\ty\t22\nw\tz\t11\nc\tx\t9\nc\ty\t18\nc\tz\t9\n";
  expect_rows("two.fa three.fa --all", rows);
  EXPECT_THAT(errors, testing::ContainsRegex("Aligned 6 pairs, 40 cells, [^\n]* cells a second"));
  expect_rows("- three.fa --all <two.fa", rows);
  expect_rows("two.fa - --all <three.fa", rows);
  expect_rows("- - --all <two.fa", "w\tw\t33\nw\tc\t0\nc\tw\t0\nc\tc\t18\n");
}

TEST_F(align_all, top_keeps_the_best_with_ties_in_input_order) {
  const std::string best_two = "w\ty\t22\nw\tx\t11\nc\ty\t18\nc\tx\t9\n";
  expect_rows("two.fa three.fa --all --top 2", best_two);
  expect_rows("- three.fa --top 2 <two.fa", best_two);
  expect_rows("two.fa three.fa --top 1000000000000", "w\ty\t22\nw\tx\t11\nw\tz\t11\nc\ty\t18\nc\tx\t9\nc\tz\t9\n");
}

TEST_F(align_all, top_with_a_list_chooses_among_the_listed_targets) {
  folder.write("pairs", "c z\nw x\nc x\nw y\n");
  expect_rows("two.fa three.fa --top 1 --pairs - <pairs", "c\tz\t9\nw\ty\t22\n");
  expect_rows("two.fa three.fa --top 1 --pairs /dev/null", "");
}

TEST_F(align_all, gives_what_a_list_of_all_pairs_gives) {
  folder.write("a.fa", random_reads(70, 1));
  folder.write("b.fa", random_reads(101, 2));
  std::string list = "query target\n";
  for (int at = 0; at < 70 * 101; ++at) {
    list += std::to_string(at / 101) + " " + std::to_string(at % 101) + "\n";
  }
  folder.write("pairs", list);
  for (const std::string common : {"a.fa b.fa --dna", "a.fa b.fa --dna --top 7"}) {
    ASSERT_EQ(run(common + " --pairs pairs"), 0) << errors;
    const std::string listed = output;
    expect_rows(common + " --all", listed);
  }
}

TEST_F(align_all, a_full_disk_ends_ten_billion_pairs_at_once) {
  folder.write("many.fa", random_reads(100'000, 1));
  EXPECT_EQ(run("many.fa many.fa --dna --all -o /dev/full"), 1);
  EXPECT_THAT(errors, HasSubstr("No space left"));
}

TEST_F(mpi_test, all_against_all_is_that_of_one_process) {
  folder.write("a.fa", random_reads(71, 1));
  folder.write("b.fa", random_reads(101, 2));
  expect_output_of_one_process(3, "a.fa b.fa --dna --all");
  expect_output_of_one_process(2, "- b.fa --dna --top 3 <a.fa");
  expect_output_of_one_process(5, "q.fa t.fq --all");
}

TEST_F(mpi_test, the_top_of_a_list_is_that_of_one_process) {
  folder.write("pairs", "q2 t1\nq1 t1\nq2 t2\n");
  expect_output_of_one_process(2, "q.fa t.fq --pairs pairs --top 1");
}

TEST_F(mpi_test, rows_are_written_long_before_the_last_of_ten_billion_pairs) {
  folder.write("many.fa", random_reads(100'000, 1));
  EXPECT_EQ(run_ranks(2, "many.fa many.fa --dna --all -o /dev/full"), 1);
  EXPECT_THAT(errors, HasSubstr("No space left"));
}

}  // namespace
}  // namespace warploom::align
