#include "io/pair_header.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "io/fields.hpp"

namespace warploom::io {
namespace {

constexpr std::array usual_words = {"QUERY", "TARGET", "SUBJECT", "SEQ", "ID",     "NAME", "ACC",   "REF",
                                    "READ",  "GENE",   "PROT",    "COL", "SOURCE", "FROM", "FIRST", "LEFT"};

/// In upper case.
std::vector<std::string> fields_of(std::string_view line, char separator) {
  std::vector<std::string> fields;
  while (!line.empty()) fields.push_back(to_upper(take_field(line, separator)));
  return fields;
}

/// True for "query", "Target ID" or "seq_2", and false for accessions, so that a mistyped first pair is an error.
bool looks_like_column_name(std::string_view name) {
  if (name.ends_with('1') || name.ends_with('2')) name.remove_suffix(1);
  const auto fits = [](char c) {
    const bool beyond_ascii = (c & 0x80) != 0;
    return is_letter(c) || beyond_ascii || std::string_view(" _-.()").find(c) != std::string_view::npos;
  };
  return !name.empty() && std::all_of(name.begin(), name.end(), fits);
}

/// Tells "query,subject" and "V1,V2" from "insulin,albumin", which is more likely a pair from other files.
bool are_usual_names(const std::string& first, const std::string& second) {
  const bool differ_only_at_end =
      first.size() == second.size() && second.starts_with(first.substr(0, first.size() - 1));
  const auto is_used = [&](const char* word) { return (first + ' ' + second).find(word) != std::string::npos; };
  return differ_only_at_end || std::ranges::any_of(usual_words, is_used);
}

/// pandas and R leave the index's name empty, and pandas calls it "Unnamed: 0" when it loads that. An index with a name
/// of its own shows only by the names that follow.
std::size_t count_index_names(const std::vector<std::string>& names) {
  std::size_t count = 0;
  while (count < names.size() && (names[count].empty() || names[count].starts_with("UNNAMED:"))) ++count;
  const bool precedes_ids =
      count + 2 < names.size() && names[count + 1].starts_with("QUERY") && names[count + 2].starts_with("TARGET");
  return count + (precedes_ids ? 1 : 0);
}

/// Whether the rows have a first column for which the header has no field. Between tabs or spaces an empty name is only
/// an indent, and R's write.table gives its quoted row names no name at all.
bool hides_index(const line_reader& header, const line_reader& below, char separator) {
  if (is_space(separator) && header.is_indented() && !below.is_indented()) return true;
  return below.line().starts_with('"') &&
         fields_of(below.line(), separator).size() == fields_of(header.line(), separator).size() + 1;
}

}  // namespace

std::optional<pair_header> parse_pair_header(const line_reader& lines,
                                             const std::function<bool(const std::string&)>& is_id) {
  const auto splits_line = [&](char separator) { return fields_of(lines.line(), separator).size() >= 2; };
  const auto separator = std::ranges::find_if(column_separators, splits_line);
  if (separator == column_separators.end()) return std::nullopt;
  const std::vector<std::string> names = fields_of(lines.line(), *separator);
  const std::size_t index_names = count_index_names(names);
  if (names.size() < index_names + 2) return std::nullopt;
  const std::string& query = names[index_names];
  const std::string& target = names[index_names + 1];

  line_reader below = lines;
  const bool has_rows = below.next("#");
  const std::size_t index_columns = index_names + (has_rows && hides_index(lines, below, *separator) ? 1 : 0);

  const bool are_ids = is_id(query) || is_id(target);
  const bool are_words = looks_like_column_name(query) && looks_like_column_name(target);
  // What pandas calls columns that have no names. Above an index, that holds even if records have these ids.
  const bool are_numbered = query == "0" && target == "1";
  const bool is_above_index = index_columns > 0 && !below.line().starts_with(*separator);
  const bool is_header = are_numbered ? !are_ids || is_above_index : are_words && !are_ids;
  if (!is_header) return std::nullopt;
  return pair_header{index_columns, index_columns > 0 || are_usual_names(query, target)};
}

}  // namespace warploom::io
