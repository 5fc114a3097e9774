// A libFuzzer target for each reader; FUZZ_READER picks one. A reader may throw input_error, with a message of one
// line that names the file. Anything that it returns must keep the promises of its header.
#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "io/fields.hpp"
#include "io/input/gzip_decoder.hpp"
#include "io/matrix_market.hpp"
#include "io/pair_list.hpp"
#include "io/scoring_matrix.hpp"

namespace warploom::io {
namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

bool is_residue(char c) { return (c >= 'A' && c <= 'Z') || c == '*'; }

void fuzz_sequences(std::string_view text) {
  const std::vector<sequence> records = parse_sequences(text, "file");
  require(!records.empty());
  for (const sequence& record : records) {
    require(!record.id.empty() && std::none_of(record.id.begin(), record.id.end(), is_space));
    require(std::all_of(record.letters.begin(), record.letters.end(), is_residue) && !record.letters.ends_with('*'));
  }
}

void fuzz_matrix_market(std::string_view text) {
  const coordinate_matrix listed = parse_matrix_market(text, "file");
  for (const matrix_entry& entry : listed.entries) {
    require(entry.row >= 0 && entry.row < listed.rows && entry.column >= 0 && entry.column < listed.columns);
  }
  if (listed.rows > 1000) return;  // slow to check, and no different
  const csr_matrix matrix = to_csr(listed);
  require(std::ssize(matrix.row_offsets) == matrix.rows + 1 && matrix.row_offsets.back() == std::ssize(matrix.values));
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    std::int32_t previous = -1;
    for (std::int32_t i = matrix.row_offsets[row]; i < matrix.row_offsets[row + 1]; ++i) {
      require(matrix.column_indices[i] > previous && matrix.column_indices[i] < matrix.columns);
      previous = matrix.column_indices[i];
    }
  }
  std::ostringstream first;
  std::ostringstream second;
  write_matrix_market(first, matrix, {matrix.rows}, {matrix.columns});
  write_matrix_market(second, to_csr(parse_matrix_market(first.str(), "rewritten")), {matrix.rows}, {matrix.columns});
  require(first.str() == second.str());
}

void fuzz_pair_list(std::string_view text) {
  const std::vector<sequence> records = {{"a", "A"}, {"A", "C"}, {"b", "G"}, {"c,d", "T"}, {"e", "A"}, {"e", "C"}};
  const pair_list list = parse_pair_list(text, "file", records, records);
  require(!list.pairs.empty() || (list.index_columns == 0 && !list.is_ambiguous));
  for (const sequence_pair pair : list.pairs) require(pair.query < 4 && pair.target < 4);
}

void fuzz_scoring_matrix(std::string_view text) {
  const scoring_matrix matrix = parse_scoring_matrix(text, "file");
  require(std::all_of(matrix.letters.begin(), matrix.letters.end(), is_residue));
  require(matrix.scores.size() == matrix.letters.size() * matrix.letters.size());
  for (const int score : matrix.scores) require(std::abs(score) <= largest_score);
}

void fuzz_gzip(std::string_view bytes) {
  const auto unpack_in_pieces = [&](std::size_t piece) {
    gzip_decoder decoder("file");
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += piece) decoder.unpack(bytes.substr(at, piece), text);
    decoder.finish();
    return text;
  };
  require(unpack_in_pieces(bytes.size()) == unpack_in_pieces(1));
}

auto chosen_target() {
  const char* const variable = std::getenv("FUZZ_READER");
  const std::string_view name = variable != nullptr ? variable : "sequences";
  if (name == "gzip") return fuzz_gzip;
  if (name == "matrix_market") return fuzz_matrix_market;
  if (name == "pair_list") return fuzz_pair_list;
  if (name == "scoring_matrix") return fuzz_scoring_matrix;
  require(name == "sequences");
  return fuzz_sequences;
}

}  // namespace
}  // namespace warploom::io

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace warploom::io;
  static const auto target = chosen_target();
  try {
    target({data, size});
  } catch (const input_error& refusal) {
    const std::string_view message = refusal.what();
    require(message.starts_with("file:") && message.find('\n') == std::string_view::npos);
  }
  return 0;
}
