#include "io/scoring_matrix.hpp"

#include <algorithm>

#include "io/fields.hpp"

namespace warploom::io {
namespace {

/// The words of the next row that has any, or none at the end. A spreadsheet's separators and quotes count as spaces.
std::vector<std::string> next_row(line_reader& lines) {
  std::vector<std::string> words;
  while (words.empty() && lines.next("#")) {
    std::string line = to_upper(lines.line().substr(0, lines.line().find('#')));
    const auto is_punctuation = [](char c) { return c == ',' || c == ';' || c == '"'; };
    std::replace_if(line.begin(), line.end(), is_punctuation, ' ');
    for (std::string_view rest = trim(line); !rest.empty();) words.emplace_back(take_word(rest));
  }
  return words;
}

bool is_label(const std::string& word) { return word.size() == 1 && (is_letter(word[0]) || word[0] == '*'); }

std::string read_letters(line_reader& lines) {
  std::string letters;
  for (const std::string& word : next_row(lines)) {
    if (!is_label(word)) lines.fail("expected the row of letters, found " + quote(word));
    if (letters.find(word) != std::string::npos) lines.fail("the letter " + quote(word) + " heads two columns");
    letters += word;
  }
  if (letters.empty()) lines.fail_file("the file is empty: it has no scores");
  return letters;
}

int parse_score(const line_reader& lines, const std::string& word) {
  const std::optional<std::int64_t> score = parse_integer(word);
  if (!score || *score < -largest_score || *score > largest_score) {
    lines.fail("the score " + quote(word) + " is not a whole number within " + std::to_string(largest_score) +
               " of zero");
  }
  return static_cast<int>(*score);
}

}  // namespace

scoring_matrix parse_scoring_matrix(std::string_view text, const std::string& name) {
  line_reader lines(text, name);
  scoring_matrix matrix{.letters = read_letters(lines)};
  const std::size_t size = matrix.letters.size();
  matrix.scores.resize(size * size);

  std::vector<bool> seen(size);
  for (std::size_t count = 0; count < size; ++count) {
    const std::vector<std::string> words = next_row(lines);
    if (words.empty()) {
      lines.fail("the file is truncated: it ends after " + std::to_string(count) + " of " + std::to_string(size) +
                 " rows");
    }
    // Rows without a letter in front come in the order of the columns.
    const std::size_t first = is_label(words[0]) ? 1 : 0;
    const std::size_t row = first == 1 ? matrix.letters.find(words[0]) : count;
    if (row == std::string::npos) lines.fail("the letter " + quote(words[0]) + " has a row but no column");
    if (seen[row]) lines.fail("the letter " + quote(matrix.letters.substr(row, 1)) + " has two rows");
    if (words.size() - first != size) {
      lines.fail("expected " + std::to_string(size) + " scores, found " + std::to_string(words.size() - first));
    }
    seen[row] = true;
    for (std::size_t column = 0; column < size; ++column) {
      matrix.scores[row * size + column] = parse_score(lines, words[first + column]);
    }
  }
  if (!next_row(lines).empty()) lines.fail("more rows than the " + std::to_string(size) + " letters");
  return matrix;
}

}  // namespace warploom::io
