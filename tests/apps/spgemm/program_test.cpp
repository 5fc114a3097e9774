// warploom-spgemm as a user runs it.

#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <string>

#include "apps/common/program_test.hpp"
#include "io/matrix_market.hpp"
#include "spgemm/reference.hpp"

namespace warploom::spgemm {
namespace {

using testing::HasSubstr;

class spgemm_program : public test::program_test {
 protected:
  spgemm_program() : program_test("warploom-spgemm") {
    folder.write("a.mtx", "%%MatrixMarket matrix coordinate integer general\n2 3 3\n1 1 2\n1 3 -1\n2 2 3\n");
    folder.write("b.mtx", "%%MatrixMarket matrix array real general\n3 1\n1\n0.5\n2\n");
  }

  /// Checks a product against its line in the expected results, and on the GPU against cuSPARSE.
  void expect_known_product(const std::string& matrix) {
    const std::string path = test::data_file("matrices/" + matrix + ".mtx.gz");
    std::ifstream table(test::data_file("expected/spgemm.tsv"));
    if (path.empty() || !table) GTEST_SKIP() << "the real inputs are not there";
    std::string word;
    while (table >> word && word != matrix) continue;
    int rows = 0;
    std::size_t entries = 0;
    matrix_norms expected{};
    ASSERT_TRUE(table >> word >> rows >> entries >> expected.sum >> expected.frobenius);

    const auto result =
        run("'" + path + "' -o c.mtx" + (word == "A*At" ? " --transpose-b" : "") + (on_gpu() ? " --compare" : ""));
    ASSERT_EQ(result.exit_code, 0) << result.errors;
    const io::csr_matrix c = io::to_csr(io::read_matrix_market(folder.path("c.mtx")));
    EXPECT_EQ(c.rows, rows);
    EXPECT_EQ(c.entries(), entries);
    EXPECT_NEAR(norms_of(c).sum / expected.sum, 1, 1e-11);
    EXPECT_NEAR(norms_of(c).frobenius / expected.frobenius, 1, 1e-11);
  }

  void expect_large_known_product(const std::string& matrix) {
    if (!on_gpu()) GTEST_SKIP() << "too slow for the CPU back end";
    expect_known_product(matrix);
  }
};
WARPLOOM_TEST_ON_BOTH(spgemm_program);

TEST_P(spgemm_program, squares_ca_grqc) { expect_known_product("ca-GrQc"); }
TEST_P(spgemm_program, squares_wiki_vote) { expect_large_known_product("wiki-Vote_restored"); }
TEST_P(spgemm_program, squares_c_39) { expect_large_known_product("c-39"); }
TEST_P(spgemm_program, multiplies_groebner_by_its_transpose) { expect_large_known_product("Groebner_id2003_aug"); }

TEST_P(spgemm_program, checks_its_built_in_input) {
  const auto result = run("--rows 200");
  ASSERT_EQ(result.exit_code, 0) << result.errors;
  EXPECT_THAT(result.errors, HasSubstr("C is 200 x 200"));
  EXPECT_THAT(result.errors, HasSubstr("matches the reference"));
  EXPECT_EQ(result.output, "");
}

TEST_P(spgemm_program, generates_stencils_and_rmat_graphs) {
  EXPECT_THAT(run("--stencil 5 --side 10").errors, HasSubstr("C is 100 x 100 with 1104 entries"));
  const auto result = run("--rmat 7 --edges 2 --seed 3");
  EXPECT_THAT(result.errors, HasSubstr("C is 128 x 128"));
  EXPECT_THAT(result.errors, HasSubstr("matches the reference"));
  expect_refusal("--stencil 6", 2, "3, 5, 7, 9 or 27");
  expect_refusal("--stencil 27 --side 2000", 1, "over 2147483647 entries");
  expect_refusal("--rmat 30", 1, "over 2147483647 entries");
  expect_refusal("--stencil 5 --rmat 4", 2, "--rmat does not apply");
  expect_refusal("--side 4", 2, "--side needs --stencil");
}

TEST_P(spgemm_program, writes_the_product_to_standard_output) {
  const auto result = run("a.mtx b.mtx");
  ASSERT_EQ(result.exit_code, 0) << result.errors;
  EXPECT_EQ(result.output, "%%MatrixMarket matrix coordinate real general\n2 1 2\n1 1 0\n2 1 1.5\n");
  EXPECT_THAT(result.errors, HasSubstr(on_gpu() ? "GPU" : "CPU"));
}

TEST_P(spgemm_program, transposes_b) {
  ASSERT_EQ(run("a.mtx a.mtx --transpose-b -o c.mtx").exit_code, 0);
  EXPECT_EQ(io::to_csr(io::read_matrix_market(folder.path("c.mtx"))), io::to_csr(2, 2, {{0, 0, 5}, {1, 1, 9}}));
}

TEST_P(spgemm_program, either_matrix_or_both_may_be_standard_input) {
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  EXPECT_EQ(run("- b.mtx <a.mtx").output, banner + "2 1 2\n1 1 0\n2 1 1.5\n");
  EXPECT_EQ(run("a.mtx - <b.mtx").output, banner + "2 1 2\n1 1 0\n2 1 1.5\n");
  EXPECT_EQ(run("- - --transpose-b <a.mtx").output, banner + "2 2 2\n1 1 5\n2 2 9\n");
  expect_refusal("a.mtx -", 1, "standard input: the file is empty");
}

TEST_P(spgemm_program, multiplies_huge_matrices_with_few_entries) {
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  folder.write("wide.mtx", banner + "2 2147483647 3\n1 1 2\n1 2147483647 3\n2 1000000000 5\n");
  folder.write("tall.mtx", banner + "2147483647 2 2\n2147483647 2 7\n5 1 4\n");
  folder.write("square.mtx", banner + "2147483647 2147483647 2\n9 2147483647 2\n2147483647 70000 3\n");
  folder.write("none.mtx", banner + "2147483647 2147483647 0\n");
  for (const auto& [arguments, product] :
       {std::pair("wide.mtx --transpose-b", "2 2 2\n1 1 13\n2 2 25\n"),
        {"wide.mtx tall.mtx", "2 2 1\n1 2 21\n"},
        {"tall.mtx a.mtx", "2147483647 3 3\n5 1 8\n5 3 -4\n2147483647 2 21\n"},
        {"tall.mtx wide.mtx", "2147483647 2147483647 3\n5 1 8\n5 2147483647 12\n2147483647 1000000000 35\n"},
        {"tall.mtx --transpose-b", "2147483647 2147483647 2\n5 5 16\n2147483647 2147483647 49\n"},
        {"wide.mtx square.mtx --transpose-b", "2 2147483647 1\n1 9 6\n"},
        {"square.mtx", "2147483647 2147483647 1\n9 70000 6\n"},
        {"none.mtx", "2147483647 2147483647 0\n"}}) {
    const auto result = run(arguments);
    EXPECT_EQ(result.exit_code, 0) << result.errors;
    EXPECT_EQ(result.output, banner + product) << arguments;
  }
  EXPECT_THAT(run("tall.mtx a.mtx").errors, HasSubstr("C is 2147483647 x 3 with 3 entries"));
  expect_refusal("wide.mtx", 1, "2 x 2147483647 matrix by a 2 x 2147483647 matrix");
}

TEST_P(spgemm_program, names_what_is_wrong_and_keeps_the_output) {
  folder.write("complex.mtx", "%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 2 3\n");
  expect_refusal("a.mtx", 1, "2 x 3 matrix by a 2 x 3 matrix");
  expect_refusal("complex.mtx", 1, "complex matrices");
  expect_refusal("a.mtx missing.mtx", 1, "missing.mtx");
  expect_refusal("a.mtx --rows 5", 2, "--rows");
}

}  // namespace
}  // namespace warploom::spgemm
