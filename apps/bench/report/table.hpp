#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "bench/report/result.hpp"

namespace warploom::bench {

/// `value` with three significant digits, or with all of its whole part.
std::string figure(double value);

/// Prints a row a case and a column a method. Rows appear as they are measured, so a run that is cut short keeps them.
class table {
 public:
  table(std::ostream& out, bool show_variants) : out_(out), show_variants_(show_variants) {}

  /// Starts with a new heading whenever the columns change. A method without a result in `row` gets a dash.
  void print(const std::string& name, const std::vector<std::string>& methods, std::span<const result> row,
             bool with_p99);

 private:
  std::ostream& out_;
  bool show_variants_;
  std::string heading_;
};

}  // namespace warploom::bench
