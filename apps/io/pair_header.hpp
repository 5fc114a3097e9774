#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "io/line_reader.hpp"

namespace warploom::io {

/// What a pair list's row of column names tells.
struct pair_header {
  std::size_t index_columns = 0;  ///< those that it shows before the ids
  bool has_usual_names = false;   ///< it would pass for a header even with no pairs below it
};

/// Empty unless the current line looks like a header. `is_id` says whether a field names a record.
std::optional<pair_header> parse_pair_header(const line_reader& lines,
                                             const std::function<bool(const std::string&)>& is_id);

}  // namespace warploom::io
