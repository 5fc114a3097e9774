#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "align/input/scoring.hpp"
#include "align/input/workload.hpp"
#include "common/command_line.hpp"

namespace warploom::align {

/// The program's own options, and what they select.
class settings {
 public:
  /// Adds the options to `line`. The other members are for after it has parsed them, and throw app::usage_error.
  explicit settings(app::command_line& line);

  [[nodiscard]] bool built_in() const { return !line_.given("QUERIES"); }
  /// A query has best targets only among several, so --top without a list means --all too.
  [[nodiscard]] bool all_against_all() const { return all_ || (top() && !line_.given("--pairs")); }
  [[nodiscard]] std::optional<std::size_t> top() const;
  /// Every rank must call these two, in the same order.
  [[nodiscard]] scoring load_scoring() const;
  [[nodiscard]] workload load_workload() const;
  /// Says on standard error if the input looks like nucleotides, but is not scored as such.
  void warn_of_nucleotides(const workload& work, const scoring& rules) const;

 private:
  const app::command_line& line_;
  std::string queries_;
  std::string targets_;
  std::string pairs_;
  std::string matrix_;
  bool all_ = false;
  std::string top_;
  bool dna_ = false;
  int gap_open_ = 11;
  int gap_extend_ = 1;
  int match_ = 2;
  int mismatch_ = -3;
  unsigned count_ = 2000;
  std::uint64_t seed_ = 1;
};

}  // namespace warploom::align
