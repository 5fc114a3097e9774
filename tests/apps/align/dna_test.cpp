// --dna, and the warning in its absence.
#include "apps/align/program_fixture.hpp"

namespace warploom::align {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr auto gene = "ATGACCATGATTACGGATTCACTGGCCGTCGTTTTACAACGTCGTGACTGGGAAAACCCT";
constexpr auto transcript = "AUGACCAUGAUUACGGAUUCACUGGCCGUCGUUUUACAACGUCGUGACUGGGAAAACCCU";
constexpr auto protein = "MTMITDSLAVVLQRRDWENPGVTQLNRLAAHPPFASWRNSEEARTDRPSQQLRSLNGEW";

std::string record(const std::string& id, const std::string& letters) { return ">" + id + "\n" + letters + "\n"; }

class align_dna : public align_program {
 protected:
  int score(const std::string& query, const std::string& target, const std::string& options) {
    folder.write("a.fa", record("a", query));
    folder.write("b.fa", record("b", target));
    EXPECT_EQ(run("a.fa b.fa " + options), 0) << errors;
    return std::stoi(output.substr(output.rfind('\t')));
  }
};

TEST_F(align_dna, scores_two_and_minus_three_unless_told_otherwise) {
  const std::string query = "ACGTACAGGCTA";
  const std::string target = "ACGTACTGGCTA";
  EXPECT_EQ(score(query, target, "--dna"), 11 * 2 - 3);
  EXPECT_EQ(score(query, target, "--dna --match 5"), 11 * 5 - 3);
  EXPECT_EQ(score(query, target, "--dna --mismatch 1"), 11 * 2 - 1);
}

TEST_F(align_dna, u_is_t_in_either_case) {
  EXPECT_EQ(score(transcript, gene, "--dna --gap-open 5 --gap-extend 2"), 120);
  EXPECT_EQ(score(gene, transcript, "--dna"), 120);
  EXPECT_EQ(score("acguACGU", "ACGUacgt", "--dna"), 16);
}

TEST_F(align_dna, a_run_of_n_matches_nothing) {
  const std::string query = "AAAAAAAA" + std::string(60, 'N') + "AAGATCTAA";
  const std::string target = "CCCCCCCC" + std::string(60, 'n') + "CCGATCTCC";
  EXPECT_EQ(score(query, target, "--dna --gap-open 5 --gap-extend 2"), 10);  // GATCT
  EXPECT_EQ(score(query, target, "--match 2"), 60 * 2 - 2 * 3 + 10);
}

TEST_F(align_dna, every_code_for_an_uncertain_base_is_a_mismatch) {
  EXPECT_EQ(score("NRYSWKMBDHVX", "NRYSWKMBDHVX", "--dna"), 0);
  EXPECT_EQ(score("NRYSWKMBDHVX", "ACGTU", "--dna"), 0);
  EXPECT_EQ(score("ACGTACRGGCTA", "ACGTACAGGCTA", "--dna"), 11 * 2 - 3);
}

TEST_F(align_dna, without_the_flag_a_read_is_scored_as_protein_with_a_warning) {
  folder.write("read.fq", "@read\nACGTACGTAC\n+\nIIIIIIIIII\n");
  ASSERT_EQ(run("- - <read.fq"), 0) << errors;
  EXPECT_EQ(output, "read\tread\t61\n");  // 4 for each A, 9 for C, 6 for G and 5 for T
  EXPECT_THAT(errors, testing::ContainsRegex("standard input: warning: [^\n]*--dna[^\n]*protein"));
}

TEST_F(align_dna, the_warning_names_the_file_and_what_goes_wrong) {
  score(protein, std::string(transcript) + "NNNNNNNNNNRY", "");
  EXPECT_THAT(errors, HasSubstr("b.fa: warning"));
  score(gene, gene, "--match 2");
  EXPECT_THAT(errors, HasSubstr("without --dna N matches N"));
}

TEST_F(align_dna, there_is_no_warning_for_proteins_or_for_scores_that_suit) {
  folder.write("bases", "A C G T\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n");
  for (const auto& [letters, options] : {std::pair(protein, ""),
                                         {protein, "--match 1"},
                                         {"GAGAGSGAGAGSGAGAGY", ""},  // silk
                                         {"CAT", ""},
                                         {gene, "--dna"},
                                         {gene, "--matrix bases"}}) {
    score(letters, letters, options);
    EXPECT_THAT(errors, Not(HasSubstr("warning"))) << letters << ' ' << options;
  }
}

TEST_F(align_dna, refuses_proteins_and_a_matrix) {
  folder.write("gene.fa", record("gene", gene));
  folder.write("protein.fa", record("lacZ", protein));
  EXPECT_EQ(run("gene.fa protein.fa --dna"), 1);
  EXPECT_THAT(errors, HasSubstr("protein.fa: 'I' in the sequence of 'lacZ' is no nucleotide code"));
  EXPECT_EQ(run("gene.fa gene.fa --dna --matrix matrix"), 2);
  EXPECT_THAT(errors, HasSubstr("--matrix cannot be combined with --dna"));
  EXPECT_EQ(run("--dna"), 2);
  EXPECT_THAT(errors, HasSubstr("--dna needs QUERIES and TARGETS"));
}

TEST_F(mpi_test, all_ranks_score_nucleotides_and_only_one_warns) {
  folder.write("a.fa", record("gene", gene) + record("transcript", transcript));
  folder.write("b.fa", record("transcript", transcript) + record("gene", gene));
  expect_output_of_one_process(2, "- b.fa --dna <a.fa");
  ASSERT_EQ(run_ranks(2, "a.fa b.fa"), 0) << errors;
  EXPECT_THAT(errors, HasSubstr("--dna"));
  EXPECT_EQ(errors.find("--dna"), errors.rfind("--dna"));
}

}  // namespace
}  // namespace warploom::align
