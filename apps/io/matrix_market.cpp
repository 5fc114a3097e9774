#include "io/matrix_market.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <ostream>
#include <set>

#include "io/fields.hpp"
#include "io/input/read_text.hpp"

namespace warploom::io {
namespace {

constexpr std::int64_t largest_index = std::numeric_limits<std::int32_t>::max();

enum class value_kind { real, integer, pattern };
enum class symmetry_kind { general, symmetric, skew };

struct header {
  bool is_array = false;
  value_kind values = value_kind::real;
  symmetry_kind symmetry = symmetry_kind::general;
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  std::int64_t entries = 0;  // as listed in the file
};

header read_banner(line_reader& lines) {
  if (!lines.next()) lines.fail_file("the file is empty");
  const std::string banner = to_upper(lines.line());
  std::string_view rest = banner;
  rest.remove_prefix(std::min(rest.find_first_not_of('%'), rest.size()));
  if (take_word(rest) != "MATRIXMARKET") lines.fail("expected a %%MatrixMarket banner, found " + quote(lines.line()));

  const auto one_of = [&](const std::string& expected, std::initializer_list<std::string_view> words) {
    const std::string_view word = take_word(rest);
    if (word == "COMPLEX") lines.fail("complex matrices are not supported");
    if (std::find(words.begin(), words.end(), word) == words.end()) {
      lines.fail("the banner has " + (word.empty() ? "nothing" : quote(word)) + " where " + expected + " belongs");
    }
    return word;
  };
  header result;
  one_of("matrix", {"MATRIX"});
  result.is_array = one_of("coordinate or array", {"COORDINATE", "ARRAY"}) == "ARRAY";
  const auto values = one_of("real, integer or pattern", {"REAL", "DOUBLE", "INTEGER", "UNSIGNED-INTEGER", "PATTERN"});
  if (values.ends_with("INTEGER")) result.values = value_kind::integer;
  if (values == "PATTERN") result.values = value_kind::pattern;
  const auto symmetry =
      one_of("general, symmetric or skew-symmetric", {"GENERAL", "SYMMETRIC", "HERMITIAN", "SKEW-SYMMETRIC"});
  if (symmetry != "GENERAL") result.symmetry = symmetry[1] == 'K' ? symmetry_kind::skew : symmetry_kind::symmetric;
  if (result.is_array && result.values == value_kind::pattern) lines.fail("an array cannot be a pattern");
  return result;
}

/// Takes the next word of a line as a whole number in [least, most].
std::int32_t take_integer(const line_reader& lines, std::string_view& rest, const char* what, std::int64_t least,
                          std::int64_t most) {
  const std::string_view word = take_word(rest);
  const std::optional<std::int64_t> value = parse_integer(word);
  if (word.empty()) lines.fail(std::string("the ") + what + " is missing");
  if (!value || *value < least || *value > most) {
    lines.fail(std::string("the ") + what + " " + quote(word) + " is not a whole number from " + std::to_string(least) +
               " to " + std::to_string(most));
  }
  return static_cast<std::int32_t>(*value);
}

double take_value(const line_reader& lines, std::string_view& rest, value_kind kind) {
  if (kind == value_kind::pattern) return 1;
  const std::string_view word = take_word(rest);
  const std::optional<double> value = parse_real(word);
  if (word.empty()) lines.fail("the value is missing");
  if (!value) lines.fail("the value " + quote(word) + " is not a number that fits a double");
  if (kind == value_kind::integer && *value != std::trunc(*value)) {
    lines.fail("the value " + quote(word) + " is not whole, but the banner says integer");
  }
  return *value;
}

void expect_end_of_line(const line_reader& lines, std::string_view rest) {
  const std::string_view word = take_word(rest);
  if (!word.empty() && word.front() != '%') lines.fail("unexpected " + quote(word) + " at the end of the line");
}

void read_sizes(line_reader& lines, header& format) {
  if (!lines.next("%")) lines.fail("the file is truncated: the line of sizes is missing");
  std::string_view rest = lines.line();
  const std::int64_t rows = format.rows = take_integer(lines, rest, "row count", 0, largest_index);
  format.columns = take_integer(lines, rest, "column count", 0, largest_index);
  if (format.symmetry != symmetry_kind::general && rows != format.columns) {
    lines.fail("a symmetric or skew-symmetric matrix must be square");
  }

  if (!format.is_array) {
    format.entries = take_integer(lines, rest, "entry count", 0, largest_index);
  } else if (format.symmetry == symmetry_kind::general) {
    format.entries = rows * format.columns;
  } else {
    format.entries = rows * (format.symmetry == symmetry_kind::skew ? rows - 1 : rows + 1) / 2;
  }
  expect_end_of_line(lines, rest);

  if (format.entries > static_cast<std::int64_t>(lines.bytes_left())) {
    lines.fail("the header promises " + std::to_string(format.entries) + " entries, but only " +
               std::to_string(lines.bytes_left()) + " bytes follow: the file is truncated, or the header is wrong");
  }
}

/// A symmetric file may list an entry in either triangle. If it lists both, it is unclear whether to add them.
void refuse_mirrored_entries(line_reader lines, const header& format) {
  std::set<std::pair<std::int32_t, std::int32_t>> listed;
  while (lines.next("%")) {
    std::string_view rest = lines.line();
    const std::int32_t row = take_integer(lines, rest, "row", 1, format.rows);
    const std::int32_t column = take_integer(lines, rest, "column", 1, format.columns);
    if (row != column && listed.contains({column, row})) {
      lines.fail("this entry's mirror image is listed too; list one triangle, or make the banner say general");
    }
    listed.emplace(row, column);
  }
}

std::vector<matrix_entry> read_entries(line_reader& lines, const header& format) {
  const line_reader first_line = lines;
  const bool skew = format.symmetry == symmetry_kind::skew;
  const bool mirrored = format.symmetry != symmetry_kind::general;
  const auto top_of = [&](std::int32_t column) { return mirrored ? column + (skew ? 1 : 0) : 0; };

  std::vector<matrix_entry> entries;
  matrix_entry entry{.row = top_of(0) - 1, .column = 0};
  bool above = false;
  bool below = false;
  for (std::int64_t count = 0; count < format.entries; ++count) {
    if (!lines.next("%")) {
      lines.fail("the file is truncated: it ends after " + std::to_string(count) + " of " +
                 std::to_string(format.entries) + " entries");
    }
    std::string_view rest = lines.line();
    if (!format.is_array) {
      entry.row = take_integer(lines, rest, "row", 1, format.rows) - 1;
      entry.column = take_integer(lines, rest, "column", 1, format.columns) - 1;
    } else if (++entry.row == format.rows) {
      entry.row = top_of(++entry.column);
    }
    entry.value = take_value(lines, rest, format.values);
    expect_end_of_line(lines, rest);

    if (skew && entry.row == entry.column && entry.value != 0) lines.fail("a skew-symmetric diagonal must be zero");
    if (format.is_array && entry.value == 0) continue;
    above |= entry.row < entry.column;
    below |= entry.row > entry.column;
    entries.push_back(entry);
    if (mirrored && entry.row != entry.column) {
      entries.push_back({entry.column, entry.row, skew ? -entry.value : entry.value});
    }
  }
  if (lines.next("%")) lines.fail("more entries than the " + std::to_string(format.entries) + " that the header gives");
  if (std::ssize(entries) > largest_index) lines.fail_file("more than 2147483647 entries");
  if (mirrored && above && below) refuse_mirrored_entries(first_line, format);
  return entries;
}

}  // namespace

coordinate_matrix read_matrix_market(const std::string& path) {
  return parse_matrix_market(read_text(path), input_name(path));
}

coordinate_matrix parse_matrix_market(std::string_view text, const std::string& name) {
  line_reader lines(text, name);
  header format = read_banner(lines);
  read_sizes(lines, format);
  return {format.rows, format.columns, read_entries(lines, format)};
}

void write_matrix_market(std::ostream& out, const csr_matrix& matrix, const axis& rows, const axis& columns) {
  const auto write_line = [&](auto... numbers) {
    constexpr std::size_t longest_number = 31;
    std::array<char, (longest_number + 1) * sizeof...(numbers)> line{};
    char* end = line.data();
    ((end = std::to_chars(end, end + longest_number, numbers).ptr, *end++ = ' '), ...);
    end[-1] = '\n';
    out.write(line.data(), end - line.data());
  };
  out << "%%MatrixMarket matrix coordinate real general\n";
  write_line(rows.size, columns.size, matrix.entries());
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    for (std::int32_t i = matrix.row_offsets[row]; i < matrix.row_offsets[row + 1]; ++i) {
      write_line(rows.index_at(row) + 1, columns.index_at(matrix.column_indices[i]) + 1, matrix.values[i]);
    }
  }
}

}  // namespace warploom::io
