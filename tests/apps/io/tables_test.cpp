// Pair lists and scoring matrices.
#include "apps/io/saved_forms.hpp"
#include "io/pair_list.hpp"
#include "io/scoring_matrix.hpp"

namespace warploom::io {
namespace {

using testing::ElementsAre;

pair_list parse_pairs(const std::string& text) {
  const std::vector<sequence> queries = {{"Q|1", "A"},   {"q,2", "C"},  {"same", "G"}, {"same", "G"}, {"twice", "A"},
                                         {"twice", "C"}, {"case", "A"}, {"CASE", "C"}, {"#hash", "T"}};
  return parse_pair_list(text, "f", queries, {{"T1", "A"}, {"t2", "C"}});
}

TEST(pair_list, reads_the_same_however_it_is_saved) {
  for (const char* table : {"Q|1\tt2\t25\nq,2\tT1\t30\n", "# note\nQ|1   t2\nq,2 T1 more words\n",
                            "Query ID,Target ID,score\nQ|1, t2,25\n,,\n\"q,2\",\"T1\",30\n",
                            "seq1;seq2\nQ|1;t2;\nq,2;T1;\n", "#query\ttarget\nQ|1\tt2\nq,2\tT1\n"}) {
    for (const std::string& text : test::saved_forms(table)) {
      EXPECT_THAT(parse_pairs(text).pairs, ElementsAre(sequence_pair{0, 1}, sequence_pair{1, 0})) << text;
    }
  }
}

TEST(pair_list, reports_the_row_that_it_takes_for_a_header) {
  EXPECT_EQ(parse_pairs("query,target\nQ|1,T1\n").header, "query,target");
  EXPECT_EQ(parse_pairs("sep=;\nquery;target\nQ|1;T1\n").header, "query;target");
  EXPECT_EQ(parse_pairs("Q|1,T1\n").header, "");
}

TEST(pair_list, awkward_ids_work_where_they_are_unambiguous) {
  EXPECT_THAT(parse_pairs("same T1\nCASE T1\ncase T1\n#hash T1\n").pairs,
              ElementsAre(sequence_pair{2, 0}, sequence_pair{7, 0}, sequence_pair{6, 0}, sequence_pair{8, 0}));
}

TEST(pair_list, a_refusal_names_the_line_and_the_cause) {
  const std::vector<test::refusal> cases = {{"", "f", "empty"},
                                            {"nobody\tnothing\n", "f", "unknown ids"},
                                            {"Q|1\n", "f:1", "expected a query id and a target id"},
                                            {"Q|1\tnothing\n", "f:1", "unknown target id 'nothing'"},
                                            {"T1\tsame\nQ|1\tT1\n", "f:1", "unknown query id 'T1'"},
                                            {"P12345\tP67890\nQ|1\tT1\n", "f:1", "unknown query id 'P12345'"},
                                            {"Q|1\tT1\nquery\ttarget\n", "f:2", "unknown query id"},
                                            {"Q|1\t\tT1\tx\n,Q|1,T1\n", "f:2", "expected"},
                                            {"twice\tT1\n", "f:1", "several different records"},
                                            {"Case\tT1\n", "f:1", "several different records"}};
  for (const test::refusal& each : cases) {
    EXPECT_THAT([&] { parse_pairs(each.text); }, test::is_refused(each.place, each.cause)) << each.text;
  }
}

TEST(scoring_matrix, reads_the_same_however_it_is_saved) {
  const scoring_matrix expected{"AD*", {4, -1, -4, -2, 10, -4, -4, -4, 1}};
  for (const char* table : {"# note\n   A  D  *\nA  4 -1 -4\nD -2 10 -4\n* -4 -4  1\n",
                            "A D *\n4 -1 -4\n-2 1D1 -4\n-4 -4 1.0\n", ",A,D,*\n*,-4,-4,1\nD,-2,+10,-4\nA,4,-1,-4\n"}) {
    for (const std::string& text : test::saved_forms(table)) {
      EXPECT_EQ(parse_scoring_matrix(text, "f"), expected) << text;
    }
  }
}

TEST(scoring_matrix, a_refusal_names_the_line_and_the_cause) {
  const std::vector<test::refusal> cases = {{"# nothing\n", "f", "empty"},
                                            {"1 2\n", "f:1", "row of letters"},
                                            {"A a\n", "f:1", "two columns"},
                                            {"A C\nA 1 2\n", "f:2", "truncated"},
                                            {"A C\nA 1\nC 1 2\n", "f:2", "expected 2 scores, found 1"},
                                            {"A C\nA 1 2\nA 1 2\n", "f:3", "two rows"},
                                            {"A C\nG 1 2\n", "f:2", "no column"},
                                            {"A\nA 0.5\n", "f:2", "'0.5'"},
                                            {"A\nA 99999999999\n", "f:2", "whole number"},
                                            {"A\nA 1\nA 1\n", "f:3", "more rows"}};
  for (const test::refusal& each : cases) {
    EXPECT_THAT([&] { parse_scoring_matrix(each.text, "f"); }, test::is_refused(each.place, each.cause)) << each.text;
  }
}

}  // namespace
}  // namespace warploom::io
