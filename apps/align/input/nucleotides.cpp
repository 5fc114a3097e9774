#include "align/input/nucleotides.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "io/fields.hpp"

namespace warploom::align {
namespace {

constexpr std::string_view bases = "ACGTU";
/// IUPAC's, and the X with which some programs mask repeats.
constexpr std::string_view nucleotide_codes = "ACGTUNRYSWKMBDHVX";

constexpr std::size_t sampled_letters = 1'000'000;
/// Fewer could well be a peptide of alanine, cysteine, glycine and threonine.
constexpr std::size_t fewest_telling_letters = 8;

bool is_base(char letter) { return bases.find(letter) != std::string_view::npos; }

bool is_base_or_n(char letter) { return is_base(letter) || letter == 'N'; }

char as_dna(char letter) { return letter == 'U' ? 'T' : letter; }

}  // namespace

io::scoring_matrix nucleotide_matrix(int match, int mismatch) {
  io::scoring_matrix matrix{.letters = std::string(nucleotide_codes)};
  for (const char row : matrix.letters) {
    for (const char column : matrix.letters) {
      const bool is_same_base = is_base(row) && as_dna(row) == as_dna(column);
      matrix.scores.push_back(is_same_base ? match : mismatch);
    }
  }
  return matrix;
}

bool is_for_nucleotides(const io::scoring_matrix& matrix) {
  // Some of NCBI's have a column for *.
  const std::string allowed = std::string(nucleotide_codes) + '*';
  return matrix.letters.find_first_not_of(allowed) == std::string::npos;
}

bool looks_like_nucleotides(std::span<const io::sequence> records) {
  std::size_t seen = 0;
  std::size_t fitting = 0;
  for (const io::sequence& record : records) {
    const auto sample = std::string_view(record.letters).substr(0, sampled_letters - seen);
    fitting += std::ranges::count_if(sample, is_base_or_n);
    seen += sample.size();
    if (seen == sampled_letters) break;
  }
  return seen >= fewest_telling_letters && 10 * fitting >= 9 * seen;
}

void require_nucleotides(std::span<const io::sequence> records, const std::string& name) {
  // A search of the codes for each letter would take longer than reading the file.
  std::array<bool, 256> is_code{};
  for (const unsigned char code : nucleotide_codes) is_code[code] = true;

  for (const io::sequence& record : records) {
    for (const char letter : record.letters) {
      if (is_code[static_cast<unsigned char>(letter)]) continue;
      throw io::input_error(name + ": " + io::quote({&letter, 1}) + " in the sequence of " + io::quote(record.id) +
                            " is no nucleotide code; for proteins, leave out --dna");
    }
  }
}

}  // namespace warploom::align
