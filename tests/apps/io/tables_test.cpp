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

/// Puts the ids in place of $1, $2 and so on.
std::string with_ids(std::string table, const std::vector<std::string>& ids) {
  for (std::size_t i = 0; i < ids.size(); ++i) table = test::replace_all(table, "$" + std::to_string(i + 1), ids[i]);
  return table;
}

/// The header shows the index in these, so they are clear whatever the ids are.
constexpr std::initializer_list<const char*> tables_with_a_shown_index = {
    ",query,target\n0,$1,$2\n1,$3,$4\n",  // pandas
    "\tfrom\tto\tscore\n0\t$1\t$2\t\n1\t$3\t$4\t5\n",
    ",0,1\n0,$1,$2\n1,$3,$4\n",
    "\t0\t1\n0\t$1\t$2\n1\t$3\t$4\n",
    ",Unnamed: 0,from,to\n0,0,$1,$2\n1,1,$3,$4\n",
    ",from,to\nbest,$1,$2\nworst,$3,$4\n",
    "index,query,target\n3,$1,$2\n0,$3,$4\n",
    "\"\",\"V1\",\"V2\"\n\"1\",\"$1\",\"$2\"\n\"2\",\"$3\",\"$4\"\n",  // R
    "\"from\" \"to\"\n\"1\" \"$1\" \"$2\"\n\"2\" \"$3\" \"$4\"\n",
    "\"\"\t\"from\"\t\"to\"\n\"1\"\t$1\t$2\n\"2\"\t$3\t$4\n",
    "S/N;Query ID;Target ID\n1;$1;$2\n;;\n2;$3;$4\n",  // spreadsheets
    ",query,target\n,$1,$2\n,$3,$4\n",
    ",query,target\n0,$1,$2\n#1,$1,$2\n,query,target\n0,$3,$4\n"};  // joined with cat

constexpr std::initializer_list<const char*> tables_with_bare_row_numbers = {
    "0,$1,$2\n1,$3,$4\n", "from\tto\n1\t$1\t$2\n2\t$3\t$4\n", "#,from,to\n1,$1,$2\n2,$3,$4\n",
    "No.,from,to\n1,$1,$2\n2,$3,$4\n", "\"\",\"X\",\"from\",\"to\"\n\"1\",1,$1,$2\n\"2\",2,$3,$4\n"};

pair_list parse_numbered_pairs(const std::string& text) {
  const std::vector<sequence> records = {{"0", "A"}, {"1", "C"}, {"2", "G"}, {"3", "T"}};
  return parse_pair_list(text, "f", records, records);
}

TEST(pair_list, skips_an_index_column) {
  for (const auto& tables : {tables_with_a_shown_index, tables_with_bare_row_numbers}) {
    for (const char* table : tables) {
      for (const std::string& text : test::saved_forms(with_ids(table, {"Q|1", "t2", "same", "T1"}))) {
        const pair_list list = parse_pairs(text);
        EXPECT_THAT(list.pairs, ElementsAre(sequence_pair{0, 1}, sequence_pair{2, 0})) << text;
        EXPECT_GT(list.index_columns, 0U) << text;
        EXPECT_FALSE(list.is_ambiguous) << text;
      }
    }
  }
}

TEST(pair_list, the_header_tells_an_index_from_ids_that_are_numbers) {
  for (const char* table : tables_with_a_shown_index) {
    for (const std::string& text : test::saved_forms(with_ids(table, {"2", "3", "3", "1"}))) {
      EXPECT_THAT(parse_numbered_pairs(text).pairs, ElementsAre(sequence_pair{2, 3}, sequence_pair{3, 1})) << text;
    }
  }
}

TEST(pair_list, row_numbers_that_are_also_ids_never_pass_in_silence) {
  for (const char* table : tables_with_bare_row_numbers) {
    EXPECT_TRUE(parse_numbered_pairs(with_ids(table, {"2", "3", "3", "1"})).is_ambiguous) << table;
  }
  EXPECT_THAT([] { parse_numbered_pairs("3,1,2\n4,2,1\n"); }, test::is_refused("f:2", "index column"));
  EXPECT_THAT([] { parse_numbered_pairs("9,1,2\n3,2,1\n"); }, test::is_refused("f:2", "'3' is a query id"));
}

TEST(pair_list, ids_in_the_first_column_are_no_index) {
  for (const char* text : {"0,1\n2,3\n", "0,1,2\n2,3,50\n", "query,target\n0,1,2\n2,3,50\n", "\t0\t1\n\t2\t3\n",
                           ",target,score\n0,1,50\n2,3,2\n"}) {
    const pair_list list = parse_numbered_pairs(text);
    EXPECT_THAT(list.pairs, ElementsAre(sequence_pair{0, 1}, sequence_pair{2, 3})) << text;
    EXPECT_FALSE(list.is_ambiguous) << text;
  }
}

TEST(pair_list, may_be_empty) {
  EXPECT_THAT(parse_pairs("").pairs, testing::IsEmpty());
  for (const char* table : {"\n", "# no hits\n", "\"\"\n", "query,target\n", "# note\nqseqid\tsseqid\tpident\n",
                            ",left,right\n", ",0,1\n", "0,1\n", "\"V1\" \"V2\"\n", "sep=;\na;b\n;\n"}) {
    for (const std::string& text : test::saved_forms(table)) {
      EXPECT_THAT(parse_pairs(text).pairs, testing::IsEmpty()) << text;
    }
  }
}

TEST(pair_list, a_refusal_names_the_line_and_the_cause) {
  const std::vector<test::refusal> cases = {{"nobody\tnothing\n", "f", "unknown ids"},
                                            {"Q|1\n", "f:1", "expected a query id and a target id"},
                                            {"Q|1\tnothing\n", "f:1", "unknown target id 'nothing'"},
                                            {"T1\tsame\nQ|1\tT1\n", "f:1", "unknown query id 'T1'"},
                                            {"P12345\tP67890\nQ|1\tT1\n", "f:1", "unknown query id 'P12345'"},
                                            {"Q|1\tT1\nquery\ttarget\n", "f:2", "unknown query id"},
                                            {"Q|1\t\tT1\tx\n,Q|1,T1\n", "f:2", "expected"},
                                            {",query,target\n0,Q|1,nothing\n", "f:2", "unknown target id 'nothing'"},
                                            {",query,target\n0,nobody,nothing\n", "f:2", "unknown query id 'nobody'"},
                                            {"0,Q|1,T1\nQ|1,T1\n", "f:2", "expected"},
                                            {"first,Q|1,T1\n", "f:1", "index column"},
                                            {",same,T1\n", "f:1", "index column"},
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
