#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace warploom::app {

/// A bar on standard error. It shows only on a terminal, only once a run has proved long, and is erased at the end.
class progress_bar {
 public:
  progress_bar(std::string label, std::uint64_t total);
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar();

  /// Cheap enough to call in a loop: it redraws at most ten times a second.
  void update(std::uint64_t done);

  /// The line that shows `done` of the total, such as "aligning [######------]  50% 5/10".
  [[nodiscard]] std::string render(std::uint64_t done) const;

 private:
  std::string label_;
  std::uint64_t total_;
  bool on_terminal_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace warploom::app
