#include "io/matrix_market.hpp"

#include <numeric>

#include "apps/io/saved_forms.hpp"
#include "support/test_files.hpp"

namespace warploom::io {
namespace {

using testing::ElementsAre;

csr_matrix parse(const std::string& after_banner) {
  return to_csr(parse_matrix_market("%%MatrixMarket matrix " + after_banner, "f"));
}

TEST(matrix_market, reads_the_same_however_it_is_saved) {
  const csr_matrix expected{3, 4, {0, 2, 2, 4}, {0, 3, 1, 2}, {0, 150, -0.25, 3}};
  for (const std::string& text : test::saved_forms("%%MatrixMarket matrix coordinate real general\n% note\n3 4 5\n"
                                                   "3 3 1\n1\t4  1.5D+02\n3 2 -.25E0\n1 1 1e-999\n3 3 +2\n")) {
    EXPECT_EQ(to_csr(parse_matrix_market(text, "f")), expected) << text;
  }
}

TEST(matrix_market, expands_every_symmetry) {
  EXPECT_THAT(parse("coordinate integer symmetric\n2 2 2\n1 1 5\n2 1 7\n").values, ElementsAre(5, 7, 7));
  EXPECT_THAT(parse("coordinate real skew-symmetric\n2 2 1\n2 1 7\n").values, ElementsAre(-7, 7));
  EXPECT_THAT(parse("coordinate pattern symmetric\n3 3 2\n2 1\n1 3\n").column_indices, ElementsAre(1, 2, 0, 0));
  EXPECT_THAT(parse("array real symmetric\n2 2\n1\n2\n3\n").values, ElementsAre(1, 2, 2, 3));
  EXPECT_THAT(parse("array real skew-symmetric\n3 3\n1\n2\n3\n").values, ElementsAre(-1, -2, 1, -3, 2, 3));
}

TEST(matrix_market, an_array_goes_by_columns_and_its_zeros_are_no_entries) {
  EXPECT_EQ(parse("array integer general\n2 3\n1\n2\n0\n4\n5\n6\n"),
            (csr_matrix{2, 3, {0, 2, 5}, {0, 2, 0, 1, 2}, {1, 5, 2, 4, 6}}));
}

TEST(matrix_market, empty_matrices_work) {
  EXPECT_EQ(parse("coordinate real general\n0 0 0\n"), csr_matrix{});
  EXPECT_THAT(parse("coordinate real general\n2 5 0").row_offsets, ElementsAre(0, 0, 0));
}

TEST(matrix_market, a_huge_matrix_may_have_few_entries) {
  const coordinate_matrix matrix =
      parse_matrix_market("%%MatrixMarket matrix coordinate real general\n2000000000 2000000000 1\n1 1 1\n", "f");
  EXPECT_THAT(matrix, testing::FieldsAre(2'000'000'000, 2'000'000'000, ElementsAre(testing::FieldsAre(0, 0, 1))));
}

TEST(matrix_market, what_is_written_reads_back_exactly) {
  const csr_matrix matrix{2, 2'000'000'000, {0, 0, 3}, {0, 7, 1'999'999'999}, {0.1 + 0.2, -2.2250738585072014e-308, 0}};
  std::ostringstream text;
  write_matrix_market(text, matrix, {matrix.rows}, {matrix.columns});
  EXPECT_EQ(to_csr(parse_matrix_market(text.str(), "f")), matrix);
}

TEST(matrix_market, a_refusal_names_the_line_and_the_cause) {
  const std::vector<test::refusal> cases = {{"coordinate complex general\n1 1 0\n", "f:1", "complex"},
                                            {"coordinate real\n1 1 0\n", "f:1", "general"},
                                            {"array pattern general\n1 1\n", "f:1", "pattern"},
                                            {"coordinate real general\n", "f:1", "truncated"},
                                            {"coordinate real general\n-1 1 0\n", "f:2", "row count '-1'"},
                                            {"coordinate real symmetric\n2 3 0\n", "f:2", "square"},
                                            {"coordinate real general\n99999999999 1 0\n", "f:2", "row count"},
                                            {"coordinate real general\n9 9 2000000000\n1 1 1\n", "f:2", "promises"},
                                            {"array real general\n2000000000 2000000000\n1\n", "f:2", "promises"},
                                            {"coordinate real general\n2 2 2\n1 1 1\n", "f:3", "1 of 2"},
                                            {"coordinate real general\n2 2 1\n1 1 1\n2 2 1\n", "f:4", "more entries"},
                                            {"coordinate real general\n2 2 1\n0 1 1\n", "f:3", "row '0'"},
                                            {"coordinate real general\n2 2 1\n1 3 1\n", "f:3", "column '3'"},
                                            {"coordinate real general\n2 2 1\n1 1\n", "f:3", "missing"},
                                            {"coordinate real general\n2 2 1\n1 1 1,5\n", "f:3", "'1,5'"},
                                            {"coordinate real general\n2 2 1\n1 1 1e999\n", "f:3", "'1e999'"},
                                            {"coordinate integer general\n2 2 1\n1 1 1.5\n", "f:3", "not whole"},
                                            {"coordinate pattern general\n2 2 1\n1 1 3\n", "f:3", "unexpected '3'"},
                                            {"coordinate real skew-symmetric\n2 2 1\n1 1 3\n", "f:3", "diagonal"},
                                            {"coordinate real symmetric\n2 2 2\n2 1 3\n1 2 3\n", "f:4", "mirror"}};
  for (const test::refusal& each : cases) {
    EXPECT_THAT([&] { parse(each.text); }, test::is_refused(each.place, each.cause)) << each.text;
  }
  EXPECT_THAT([] { parse_matrix_market("", "f"); }, test::is_refused("f", "empty"));
  EXPECT_THAT([] { parse_matrix_market("1 1 1\n", "f"); }, test::is_refused("f:1", "banner"));
}

TEST(matrix_market, format_samples_have_their_recorded_sums) {
  const std::string folder = test::data_file("formats/mtx/");
  if (folder.empty()) GTEST_SKIP() << "no format samples";
  const auto read = [&](const std::string& name) { return to_csr(read_matrix_market(folder + name + ".mtx")); };
  const auto expect = [&](const std::string& name, int side, double sum) {
    const csr_matrix matrix = read(name);
    EXPECT_EQ(std::pair(matrix.rows, matrix.columns), std::pair(side, side)) << name;
    EXPECT_NEAR(std::accumulate(matrix.values.begin(), matrix.values.end(), 0.0), sum, 1e-9) << name;
  };
  expect("nist_ex1", 5, 33.335);
  expect("permissive_banner_one_percent_eye3", 3, 3);
  expect("coordinate_skew_symmetric_row", 3, 0);
  expect("coordinate_pattern_symmetric_row", 3, 4);
  expect("eye3_array", 3, 3);
  expect("array_symmetric", 3, 204);
  expect("matrix_coordinate_integer_general", 3, 3);
  EXPECT_EQ(read("nist_ex1_more_freeformat"), read("nist_ex1"));
  EXPECT_EQ(read("windows_lineendings_nist_ex1_more_freeformat"), read("nist_ex1"));
  EXPECT_EQ(read("coordinate_skew_symmetric_row"), read("coordinate_skew_symmetric_row_general"));
  EXPECT_EQ(read("coordinate_pattern_symmetric_row"), read("coordinate_pattern_symmetric_row_general"));
  EXPECT_THAT([&] { read("coordinate_hermitian_row"); },
              test::is_refused(folder + "coordinate_hermitian_row.mtx:1", "complex"));
}

TEST(matrix_market, real_matrices_have_their_recorded_entries) {
  const std::string folder = test::data_file("matrices/");
  if (folder.empty()) GTEST_SKIP() << "no real matrices";
  EXPECT_EQ(to_csr(read_matrix_market(folder + "c-39.mtx.gz")).entries(), 136'811U);
  EXPECT_EQ(to_csr(read_matrix_market(folder + "ca-GrQc.mtx.gz")).entries(), 28'980U);
  EXPECT_EQ(to_csr(read_matrix_market(folder + "wiki-Vote_restored.mtx.gz")).entries(), 103'689U);
  EXPECT_EQ(to_csr(read_matrix_market(folder + "Groebner_id2003_aug.mtx.gz")).entries(), 173'670U);
}

}  // namespace
}  // namespace warploom::io
