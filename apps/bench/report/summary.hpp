#pragma once

#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bench/report/result.hpp"

namespace warploom::bench {

/// A figure derived from the results, and the project's target for it if there is one.
struct finding {
  std::string measure;
  double value = 0;
  std::string unit = "x";
  std::optional<double> at_least;
  std::optional<double> at_most;
  std::string remark;

  [[nodiscard]] bool meets_target() const {
    return value >= at_least.value_or(value) && value <= at_most.value_or(value);
  }
};

/// The ratios and geometric means that the verified results allow. The others are left out.
std::vector<finding> summarise(std::span<const result> results);

void print_summary(std::span<const finding> findings, std::ostream& out);

}  // namespace warploom::bench
