#include "io/pair_list.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "io/fields.hpp"

namespace warploom::io {
namespace {

constexpr std::string_view separators = "\t,; ";

/// Finds a record by its id. Case matters only where it tells two ids apart.
class id_index {
 public:
  id_index(const std::vector<sequence>& records, std::string role) : role_(std::move(role)) {
    for (std::size_t i = 0; i < records.size(); ++i) {
      const auto add = [&](positions& index, std::string id) {
        std::size_t& first = index.try_emplace(std::move(id), i).first->second;
        if (first != ambiguous && records[first] != records[i]) first = ambiguous;
      };
      add(exact_, records[i].id);
      add(any_case_, to_upper(records[i].id));
    }
  }

  [[nodiscard]] bool knows(const std::string& id) const { return any_case_.contains(to_upper(id)); }

  [[nodiscard]] std::size_t find(const std::string& id, const line_reader& lines) const {
    if (!knows(id)) lines.fail("unknown " + role_ + " id " + quote(id));
    const std::size_t position = exact_.contains(id) ? exact_.at(id) : any_case_.at(to_upper(id));
    if (position == ambiguous) lines.fail("the " + role_ + " id " + quote(id) + " names several different records");
    return position;
  }

 private:
  using positions = std::unordered_map<std::string, std::size_t>;
  static constexpr std::size_t ambiguous = std::numeric_limits<std::size_t>::max();

  std::string role_;
  positions exact_;
  positions any_case_;
};

/// Removes the first field and its separator from `rest`. Quotes work as in CSV.
std::string take_field(std::string_view& rest, char separator) {
  if (is_space(separator)) rest = trim(rest);  // columns padded to line up
  const bool has_quotes = trim(rest).starts_with('"');
  bool inside_quotes = false;
  std::string field;
  while (!rest.empty()) {
    const char c = rest.front();
    rest.remove_prefix(1);
    if (!inside_quotes && (c == separator || (separator == ' ' && is_space(c)))) break;
    if (c != '"' || !has_quotes) {
      field += c;
    } else if (inside_quotes && rest.starts_with('"')) {
      field += c;
      rest.remove_prefix(1);
    } else {
      inside_quotes = !inside_quotes;
    }
  }
  return std::string(trim(field));
}

struct row {
  std::string query;
  std::string target;
};

/// An id may hold a comma or a semicolon, so this takes the separator that yields the most known ids.
row split_row(std::string_view line, const id_index& queries, const id_index& targets) {
  row best;
  int most_known = -1;
  for (const char separator : separators) {
    std::string_view rest = line;
    row candidate{take_field(rest, separator), take_field(rest, separator)};
    if (candidate.query.empty() || candidate.target.empty()) continue;
    const int known = (queries.knows(candidate.query) ? 1 : 0) + (targets.knows(candidate.target) ? 1 : 0);
    if (known == 2) return candidate;
    if (known > most_known) best = std::move(candidate);
    most_known = std::max(most_known, known);
  }
  return best;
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

}  // namespace

pair_list parse_pair_list(std::string_view text, const std::string& name, const std::vector<sequence>& queries,
                          const std::vector<sequence>& targets) {
  const id_index query_index(queries, "query");
  const id_index target_index(targets, "target");
  const auto is_column_name = [&](const std::string& field) {
    return looks_like_column_name(field) && !query_index.knows(field) && !target_index.knows(field);
  };

  pair_list list;
  line_reader lines(text, name);
  while (lines.next()) {
    const std::string_view line = lines.line();
    if (line.find_first_not_of("\t,; \"") == std::string_view::npos) continue;  // a spreadsheet's empty row
    if (lines.number() == 1 && line.starts_with("sep=")) continue;              // Excel's hint
    const row ids = split_row(line, query_index, target_index);
    if (line.front() == '#' && !query_index.knows(ids.query)) continue;
    if (ids.query.empty()) lines.fail("expected a query id and a target id, found " + quote(line));

    const bool is_first_row = list.pairs.empty() && list.header.empty();
    if (is_first_row && is_column_name(ids.query) && is_column_name(ids.target)) {
      list.header = line;
    } else {
      list.pairs.push_back({query_index.find(ids.query, lines), target_index.find(ids.target, lines)});
    }
  }
  if (list.pairs.empty() && list.header.empty()) lines.fail_file("the file is empty: it has no pairs");
  if (list.pairs.empty()) lines.fail_file("no pairs: its only row, " + quote(list.header) + ", has unknown ids");
  return list;
}

}  // namespace warploom::io
