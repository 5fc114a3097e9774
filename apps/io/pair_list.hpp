#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/sequences.hpp"

namespace warploom::io {

/// Positions in the queries and in the targets.
struct sequence_pair {
  std::size_t query;
  std::size_t target;

  bool operator==(const sequence_pair&) const = default;
};

/// The pairs, and what the user should be told of how the table was read.
struct pair_list {
  std::vector<sequence_pair> pairs;  ///< in the file's order; there may be none
  std::string header;                ///< the first row, if it was taken for column names
  std::size_t index_columns = 0;     ///< skipped before the ids
  bool is_ambiguous = false;         ///< with one more column skipped, every row would be a pair too
};

/// Parses a table whose first two columns, after any index, hold a query id and a target id. Columns are separated by
/// tabs, commas, semicolons or spaces, and may be quoted. `name` is for messages. Throws input_error, also for an id
/// that names no record or several different ones.
pair_list parse_pair_list(std::string_view text, const std::string& name, const std::vector<sequence>& queries,
                          const std::vector<sequence>& targets);

}  // namespace warploom::io
