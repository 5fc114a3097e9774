#include "io/pair_list.hpp"

#include <limits>
#include <unordered_map>

#include "io/fields.hpp"
#include "io/pair_header.hpp"

namespace warploom::io {
namespace {

/// A table gains one each time that it is loaded and saved.
constexpr std::size_t most_index_columns = 4;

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

  /// `id` must be known.
  [[nodiscard]] std::size_t find(const std::string& id, const line_reader& lines) const {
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

struct row {
  std::string index;  // the field before the query's
  std::string query;
  std::string target;
  int known_ids = -1;  // negative if the row lacks a field
};

class pair_table {
 public:
  pair_table(const std::vector<sequence>& queries, const std::vector<sequence>& targets)
      : queries_(queries, "query"), targets_(targets, "target") {}

  void add_line(const line_reader& lines) {
    if (!is_row(lines.line()) || lines.line() == list_.header) return;  // tables joined with cat repeat their header
    if (is_at_start() && take_header(lines)) return;
    if (list_.pairs.empty()) list_.index_columns = count_index_columns(lines.line());
    add_pair(lines);
  }

  pair_list finish(const line_reader& lines) && {
    if (list_.pairs.empty() && !list_.header.empty() && !header_.has_usual_names) {
      lines.fail_file("no pairs: its only row, " + quote(list_.header) + ", has unknown ids");
    }
    return std::move(list_);
  }

 private:
  /// An id may hold a comma or a semicolon, so this takes the separator that yields the most known ids.
  [[nodiscard]] row split(std::string_view line, std::size_t index_columns) const {
    row best;
    for (const char separator : column_separators) {
      std::string_view rest = line;
      row candidate;
      for (std::size_t i = 0; i < index_columns; ++i) candidate.index = take_field(rest, separator);
      candidate.query = take_field(rest, separator);
      candidate.target = take_field(rest, separator);
      if (candidate.query.empty() || candidate.target.empty()) continue;
      candidate.known_ids = (queries_.knows(candidate.query) ? 1 : 0) + (targets_.knows(candidate.target) ? 1 : 0);
      if (candidate.known_ids > best.known_ids) best = std::move(candidate);
      if (best.known_ids == 2) break;
    }
    return best;
  }

  [[nodiscard]] bool is_at_start() const { return list_.pairs.empty() && list_.header.empty(); }

  [[nodiscard]] bool is_row(std::string_view line) const {
    if (line.find_first_not_of("\t,; \"") == std::string_view::npos) return false;  // a spreadsheet's empty row
    if (is_at_start() && line.starts_with("sep=")) return false;                    // Excel's hint
    return line.front() != '#' || queries_.knows(split(line, 0).query);
  }

  bool take_header(const line_reader& lines) {
    const auto is_id = [&](const std::string& field) { return queries_.knows(field) || targets_.knows(field); };
    const std::optional<pair_header> header = parse_pair_header(lines, is_id);
    if (!header) return false;
    if (header->index_columns == 0 && split(lines.line(), 0).known_ids > 0) return false;  // by another separator
    header_ = *header;
    list_.header = lines.line();
    return true;
  }

  /// As many as the header shows, unless the first pair's ids lie further left, or further right after row numbers.
  [[nodiscard]] std::size_t count_index_columns(std::string_view line) const {
    std::size_t best = header_.index_columns;
    for (std::size_t count = 0; count <= most_index_columns; ++count) {
      const row ids = split(line, count);
      const bool is_possible = count <= header_.index_columns || parse_integer(ids.index).has_value();
      if (is_possible && ids.known_ids > split(line, best).known_ids) best = count;
    }
    return best;
  }

  void add_pair(const line_reader& lines) {
    const row ids = split(lines.line(), list_.index_columns);
    const auto next_columns_fit = [&] { return split(lines.line(), list_.index_columns + 1).known_ids == 2; };
    if (ids.known_ids < 2) {
      const char* const advice = next_columns_fit() ? "; if the ids follow an index column, remove that" : "";
      if (ids.known_ids < 0) lines.fail("expected a query id and a target id, found " + quote(lines.line()) + advice);
      if (!queries_.knows(ids.query)) lines.fail("unknown query id " + quote(ids.query) + advice);
      lines.fail("unknown target id " + quote(ids.target) + advice);
    }
    if (list_.index_columns > header_.index_columns && queries_.knows(ids.index)) {
      lines.fail(quote(ids.index) + " is a query id, but the first pair has none in that column; " +
                 "correct that pair, or remove the index column");
    }
    list_.is_ambiguous = (list_.pairs.empty() || list_.is_ambiguous) && next_columns_fit();
    list_.pairs.push_back({queries_.find(ids.query, lines), targets_.find(ids.target, lines)});
  }

  id_index queries_;
  id_index targets_;
  pair_header header_;
  pair_list list_;
};

}  // namespace

pair_list parse_pair_list(std::string_view text, const std::string& name, const std::vector<sequence>& queries,
                          const std::vector<sequence>& targets) {
  pair_table table(queries, targets);
  line_reader lines(text, name);
  while (lines.next()) table.add_line(lines);
  return std::move(table).finish(lines);
}

}  // namespace warploom::io
