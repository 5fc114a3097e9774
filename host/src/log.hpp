// Diagnostics: the log, which WARPLOOM_LOG turns on, and ranges for NVIDIA's profilers.
#pragma once

#include <sstream>
#include <string>

namespace warploom::detail {

/// Writes its arguments end to end.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return std::move(out).str();
}

/// Whether an environment variable is set to anything but nothing or 0.
bool switched_on(const char* variable);

bool debug_log_enabled();
void write_debug_log(const std::string& line);
void write_warning_log(const std::string& line);

template <class... Parts>
void log_debug(const Parts&... parts) {
  if (debug_log_enabled()) write_debug_log(text(parts...));
}

/// An NVTX range in Warploom's own domain.
class profiler_range {
 public:
  explicit profiler_range(const char* name);
  ~profiler_range();
  profiler_range(const profiler_range&) = delete;
  profiler_range& operator=(const profiler_range&) = delete;
};

}  // namespace warploom::detail
