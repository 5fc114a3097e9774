#include "io/sequences.hpp"

#include "apps/io/saved_forms.hpp"
#include "support/test_files.hpp"

namespace warploom::io {
namespace {

using test::is_refused;

TEST(sequences, fasta_reads_the_same_however_it_is_saved) {
  const std::vector<sequence> expected = {{"one", "MKVLA"}, {"empty", ""}, {"two", "AC*GT"}};
  for (const std::string& text : test::saved_forms("; note\n>one first\nMKV\nL A*\n# note\n>empty\n> two\nAC*\nGT\n")) {
    EXPECT_EQ(parse_sequences(text, "f"), expected) << text;
  }
}

TEST(sequences, fastq_reads_the_same_however_it_is_saved) {
  const std::vector<sequence> expected = {{"a", "ACGT"}, {"empty", ""}, {"b", "GG"}, {"c", "T"}};
  for (const std::string& text :
       test::saved_forms("@a x\nAC\nGT\n+a x\n@I\n+I\n@empty\n\n+\n\n@b\nGG*\n+\n#I\n@c\nT*\n+\nII\n")) {
    EXPECT_EQ(parse_sequences(text, "f"), expected) << text;
  }
}

TEST(sequences, a_refusal_names_the_line_and_the_cause) {
  const std::vector<test::refusal> cases = {{"", "f", "empty"},
                                            {"\n# nothing\n", "f", "empty"},
                                            {"ACGT\n", "f:1", "header"},
                                            {">\nAC\n", "f:1", "no id"},
                                            {">a\r\n\r\nAC1\r\n", "f:3", "'1'"},
                                            {">a\nA-C\n", "f:2", "gaps"},
                                            {">a\nA.C\n", "f:2", "gaps"},
                                            {">a\nMK.\n", "f:2", "stop codon (write *)"},
                                            {"@a\nA.C\n+\nIII\n", "f:2", "unknown base (write N)"},
                                            {">a\nAC>b\nAC\n", "f:2", "own line"},
                                            {">a\nAC\n>b", "f:3", "truncated"},
                                            {"@a\nAC\n", "f:2", "truncated"},
                                            {"@a\nAC\n+\nI", "f:4", "truncated"},
                                            {"@a\nAC\n+\nIII\n", "f:4", "qualities"},
                                            {"@a\nAC\n+\nII\nAC\n", "f:5", "header"}};
  for (const test::refusal& each : cases) {
    EXPECT_THAT([&] { parse_sequences(each.text, "f"); }, is_refused(each.place, each.cause)) << each.text;
  }
}

TEST(sequences, real_files_have_their_recorded_sizes) {
  struct sample {
    const char* name;
    std::size_t records;
    std::size_t letters;
  };
  for (const sample each : {sample{"formats/fasta/aster.pro", 1, 107},
                            {"formats/fasta/centaurea.nu", 1, 1002},
                            {"formats/fasta/f002", 3, 1517},
                            // Biopython counts 273, because it takes the 161 characters of the comments for letters.
                            {"formats/fasta/f003", 2, 112},
                            {"formats/fasta/dups.fasta", 5, 24},
                            {"formats/fasta/protein_lib.fa", 12, 2267},
                            {"formats/fastq/example_dos.fastq", 3, 75},
                            {"formats/fastq/tricky.fastq", 4, 144},
                            {"formats/fastq/wrapping_original_sanger.fastq", 3, 410},
                            {"formats/fastq/zero_length.fastq", 5, 280},
                            {"protein/yeast_UP000002311.fasta.gz", 6059, 2'937'432},
                            {"protein/ecoli_k12_UP000000625.fasta.gz", 4402, 1'354'438},
                            {"reads/nanopore_250.fastq.gz", 250, 875'719}}) {
    const std::string path = test::data_file(each.name);
    if (path.empty()) GTEST_SKIP() << "no data file " << each.name;
    const std::vector<sequence> records = read_sequences(path);
    std::size_t letters = 0;
    for (const sequence& record : records) letters += record.letters.size();
    EXPECT_EQ(records.size(), each.records) << each.name;
    EXPECT_EQ(letters, each.letters) << each.name;
  }
}

}  // namespace
}  // namespace warploom::io
