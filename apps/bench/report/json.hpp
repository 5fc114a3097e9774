#pragma once

#include <iosfwd>
#include <string>

#include "bench/report/result.hpp"

namespace warploom::bench {

void write_json(const report& results, std::ostream& out);

/// Reads what `write_json` wrote; "-" is standard input. Throws std::runtime_error, naming the file, if it is missing
/// or something else.
report read_json(const std::string& path);

}  // namespace warploom::bench
