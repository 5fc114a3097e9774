// warploom-align as a user runs it.
#include "apps/align/program_fixture.hpp"
#include "apps/io/gzip_files.hpp"

namespace warploom::align {
namespace {

using testing::HasSubstr;

TEST_F(align_program, pairs_records_in_order_and_says_where_it_runs) {
  ASSERT_EQ(run("q.fa t.fq"), 0) << errors;
  EXPECT_EQ(output, "q1\tt1\t40\nq2\tt2\t32\n");
  EXPECT_THAT(errors, HasSubstr(gpu_available() ? "GPU" : "CPU"));
}

TEST_F(align_program, takes_pairs_scores_and_an_output_file) {
  folder.write("pairs.csv", "query,target\nq2,t2\nq1,t2\nq2,t2\n");
  ASSERT_EQ(run("q.fa t.fq --pairs pairs.csv --match 5 --mismatch -9 --gap-open 3 --gap-extend 2 -o out"), 0) << errors;
  EXPECT_EQ(folder.read("out"), "q2\tt2\t35\nq1\tt2\t5\nq2\tt2\t35\n");
  EXPECT_EQ(output, "");

  folder.write("matrix", "  W X\nW 7 0\nX 0 1\n");
  ASSERT_EQ(run("q.fa t.fq --matrix matrix"), 0) << errors;
  EXPECT_EQ(output, "q1\tt1\t23\nq2\tt2\t8\n");
}

TEST_F(align_program, any_input_may_be_standard_input) {
  folder.write("pairs", "q2 t2\nq1 t1\n");
  folder.write("matrix", "  W X\nW 7 0\nX 0 1\n");
  folder.write("q.gz", test::bgzip(">q1\nWWCWH\n", 4) + test::gzip(">q2\nAAAAGGGG\n"));
  for (const auto& [arguments, scores] : {std::pair("- t.fq <q.fa", "q1\tt1\t40\nq2\tt2\t32\n"),
                                          {"- t.fq <q.gz", "q1\tt1\t40\nq2\tt2\t32\n"},
                                          {"q.fa - <t.fq", "q1\tt1\t40\nq2\tt2\t32\n"},
                                          {"- - <q.fa", "q1\tq1\t50\nq2\tq2\t40\n"},
                                          {"q.fa t.fq --pairs - <pairs", "q2\tt2\t32\nq1\tt1\t40\n"},
                                          {"q.fa t.fq --matrix - <matrix", "q1\tt1\t23\nq2\tt2\t8\n"}}) {
    EXPECT_EQ(run(arguments), 0) << errors;
    EXPECT_EQ(output, scores) << arguments;
  }
}

TEST_F(align_program, says_what_it_makes_of_an_index_column) {
  folder.write("pandas.csv", ",query,target\n0,q2,t2\n");
  ASSERT_EQ(run("q.fa t.fq --pairs pandas.csv"), 0) << errors;
  EXPECT_EQ(output, "q2\tt2\t32\n");
  EXPECT_THAT(errors, HasSubstr("pandas.csv: taking the ids from columns 2 and 3"));

  folder.write("numbered.fa", ">0\nWW\n>1\nW\n");
  folder.write("unclear.csv", "0,1,1\n");
  ASSERT_EQ(run("numbered.fa numbered.fa --pairs unclear.csv"), 0) << errors;
  EXPECT_EQ(output, "0\t1\t11\n");
  EXPECT_THAT(errors, HasSubstr("unclear.csv: warning: aligning columns 1 and 2"));
}

TEST_F(align_program, an_empty_pair_list_gives_no_rows) {
  for (const std::string& list :
       {std::string(), std::string("query,target\n"), std::string("# none\n"), test::gzip("")}) {
    folder.write("pairs", list);
    EXPECT_EQ(run("q.fa t.fq --pairs pairs"), 0) << errors;
    EXPECT_EQ(output, "");
    EXPECT_THAT(errors, HasSubstr("pairs: there are no pairs to align"));
  }
  folder.write("out", "old");
  EXPECT_EQ(run(std::string("q.fa t.fq --pairs - --match 2 -o out") + (gpu_available() ? " --compare" : "")), 0)
      << errors;
  EXPECT_EQ(folder.read("out"), "");
}

TEST_F(align_program, checks_its_built_in_workload) {
  ASSERT_EQ(run("--count 100"), 0) << errors;
  EXPECT_THAT(errors, HasSubstr("All 100 scores match"));
  EXPECT_EQ(output, "");
}

TEST_F(align_program, bad_input_is_one_line_and_leaves_the_output_alone) {
  folder.write("out", "old");
  folder.write("empty", "");
  folder.write("one.fa", ">a\nAC\n");
  folder.write("pairs", "q1\tt1\nq1\tt9\n");
  folder.write("matrix", "A\nA 1\n");
  folder.write("cut.gz", test::bgzip_block(">q1\nWWCWH\n>q2\nAAAA"));
  folder.write("mixed.gz", test::gzip(">a\nAC\n") + ">b\nAC\n");
  struct mistake {
    const char* arguments;
    int exit_code;
    std::string cause;
  };
  for (const mistake& each : {mistake{"q.fa missing", 1, "missing: No such file"},
                              {"empty t.fq", 1, "empty: the file is empty"},
                              {"q.fa one.fa", 1, "unequal record counts"},
                              {"q.fa t.fq --pairs pairs", 1, "pairs:2: unknown target id 't9'"},
                              {"q.fa t.fq --matrix matrix", 1, "neither the letter W"},
                              {"cut.gz t.fq", 1, "cut.gz: the bgzip data is truncated"},
                              {"mixed.gz mixed.gz", 1, "mixed.gz: plain text or other data follows the gzip data"},
                              {"- t.fq <cut.gz", 1, "standard input: the bgzip data is truncated"},
                              {"- t.fq", 1, "standard input: the file is empty"},
                              {"q.fa - <one.fa", 1, "1 in standard input"},
                              {"q.fa t.fq --pairs - <pairs", 1, "standard input:2: unknown target id"},
                              {"q.fa t.fq --matrix - <q.fa", 1, "standard input:1: expected the row of letters"},
                              {"- t.fq --pairs - <q.fa", 1, "standard input: '-' is given for two inputs"},
                              {"- t.fq --matrix - <matrix", 1, "standard input: '-' is given for two inputs"},
                              {"q.fa", 2, "TARGETS"},
                              {"q.fa t.fq --matrix matrix --match 1", 2, "--matrix"},
                              {"q.fa t.fq --gap-open 1 --gap-extend 2", 2, "--gap-extend"},
                              {"q.fa t.fq --all --pairs pairs", 2, "--all and --pairs"},
                              {"q.fa t.fq --all --compare", 2, "--compare times one batch"},
                              {"q.fa t.fq --top 1 --compare", 2, "--compare times one batch"},
                              {"q.fa t.fq --all --top 0", 2, "--top needs a whole number of 1 or more"},
                              {"q.fa t.fq --top=-1", 2, "--top needs a whole number of 1 or more"},
                              {"q.fa t.fq --top few", 2, "not 'few'"},
                              {"--all", 2, "--all needs QUERIES and TARGETS"},
                              {"--top 1", 2, "--top needs QUERIES and TARGETS"},
                              {"--compare --backend cpu", 2, "--compare"}}) {
    EXPECT_EQ(run(std::string("-o out ") + each.arguments), each.exit_code) << each.arguments;
    EXPECT_THAT(errors, testing::MatchesRegex("warploom-align: [^\n]*" + each.cause + "[^\n]*\n"));
    EXPECT_EQ(folder.read("out"), "old");
  }
}

TEST_F(align_program, the_advice_on_a_dot_leads_to_the_score_with_a_stop_codon) {
  folder.write("dot.fa", ">a\nWWW.WWW.\n");
  folder.write("star.fa", ">a\nWWW*WWW*\n");
  folder.write("p.fa", ">p\nWWWLWWW\n");
  EXPECT_EQ(run("dot.fa p.fa"), 1);
  EXPECT_THAT(errors, HasSubstr("stop codon (write *)"));
  ASSERT_EQ(run("star.fa p.fa"), 0) << errors;
  EXPECT_EQ(output, "a\tp\t62\n");  // 11 for each W, and -4 for the stop
}

TEST_F(align_program, a_protein_gets_its_known_score_however_it_is_given) {
  // On BLOSUM62's diagonal these forty residues add up to 218. The 21st is an L, which scores 4.
  const std::string head = "MKTAYIAKQRQISFVKSHFS";
  const std::string tail = "HWPDERCGLIENQSPDGSP";
  folder.write("p.fa", ">p\n" + head + "L" + tail + "\n");
  folder.write("stops.fa", ">p\n" + head + "*" + tail + "*\n");
  folder.write("pandas.csv", ",query,target\n0,p,p\n");
  for (const auto& [arguments, row] : {std::pair("- p.fa <p.fa", "p\tp\t218\n"),
                                       {"p.fa p.fa --pairs pandas.csv", "p\tp\t218\n"},
                                       {"stops.fa p.fa", "p\tp\t210\n"}}) {
    EXPECT_EQ(run(arguments), 0) << errors;
    EXPECT_EQ(output, row) << arguments;
  }
}

TEST_F(align_program, a_full_disk_is_an_error) {
  EXPECT_EQ(run("q.fa t.fq >/dev/full"), 1);
  EXPECT_THAT(errors, HasSubstr("No space left"));
}

TEST_F(align_program, asking_for_a_missing_gpu_is_an_error) {
  EXPECT_EQ(run("--backend cuda --count 1", "CUDA_VISIBLE_DEVICES="), 1);
  EXPECT_THAT(errors, HasSubstr("GPU"));
}

TEST_F(align_program, every_rival_agrees) {
  if (!gpu_available()) GTEST_SKIP() << "no GPU";
  ASSERT_EQ(run("--compare --count 200"), 0) << errors;
  EXPECT_THAT(errors, testing::ContainsRegex("binned[^\n]*agrees"));
  EXPECT_THAT(errors, testing::Not(HasSubstr("skipped")));
}

TEST_F(mpi_test, two_ranks_on_the_cpu_write_what_one_process_does) {
  if (!cpu_available()) GTEST_SKIP() << "no CPU back end";
  expect_output_of_one_process(2, "--backend cpu --count 100 -o -");
}

TEST_F(mpi_test, two_ranks_on_the_gpu_write_what_one_process_does) {
  if (!gpu_available()) GTEST_SKIP() << "no GPU";
  expect_output_of_one_process(2, "--backend cuda --count 1000 -o -");
}

TEST_F(mpi_test, a_rank_may_have_no_pairs) { expect_output_of_one_process(3, "q.fa t.fq"); }

TEST_F(mpi_test, an_empty_pair_list_gives_no_rows) {
  folder.write("pairs", "query,target\n");
  folder.write("out", "old");
  EXPECT_EQ(run_ranks(2, "q.fa t.fq --pairs pairs -o out"), 0) << errors;
  EXPECT_EQ(folder.read("out"), "");
}

TEST_F(mpi_test, all_ranks_get_standard_input) {
  folder.write("pairs", "q2 t2\nq1 t1\nq1 t2\n");
  folder.write("matrix", "  W X\nW 7 0\nX 0 1\n");
  for (const char* arguments : {"- t.fq <q.fa", "q.fa t.fq --pairs - <pairs", "q.fa t.fq --matrix - <matrix"}) {
    expect_output_of_one_process(2, arguments);
  }
}

TEST_F(mpi_test, an_input_that_cannot_be_read_ends_the_job) {
  EXPECT_EQ(run_ranks(2, "q.fa missing"), 1);
  EXPECT_THAT(errors, HasSubstr("missing: No such file"));
}

TEST_F(mpi_test, one_failing_rank_ends_the_job_with_its_message) {
  EXPECT_EQ(run_ranks(2, "q.fa t.fq -o missing/out"), 1);  // only rank 0 writes
  EXPECT_THAT(errors, HasSubstr("cannot write missing/out"));
}

}  // namespace
}  // namespace warploom::align
