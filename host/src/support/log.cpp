#include "support/log.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <iomanip>
#include <string_view>

// A logging library would become part of the program, where it can clash with another version that the program has.

namespace warploom::detail {
namespace {

enum class log_level { off, warning, debug };

log_level chosen_level() {
  static const log_level level = [] {
    const char* value = std::getenv("WARPLOOM_LOG");
    const std::string_view name = value != nullptr ? value : "";
    if (name == "debug" || name == "trace") return log_level::debug;
    return name == "warning" || name == "warn" || name == "info" ? log_level::warning : log_level::off;
  }();
  return level;
}

void write_line(const char* level, const std::string& line) {
  const auto now = std::chrono::system_clock::now();
  const std::time_t seconds = std::chrono::system_clock::to_time_t(now);
  const auto milliseconds = now.time_since_epoch() / std::chrono::milliseconds{1} % 1000;
  std::tm local{};
  const std::string time = text(std::put_time(localtime_r(&seconds, &local), "%F %T"));
  std::fprintf(stderr, "[%s.%03d] [warploom] [%s] %s\n", time.c_str(), static_cast<int>(milliseconds), level,
               line.c_str());
}

}  // namespace

bool debug_log_enabled() { return chosen_level() == log_level::debug; }
void write_debug_log(const std::string& line) { write_line("debug", line); }

void write_warning_log(const std::string& line) {
  if (chosen_level() != log_level::off) write_line("warning", line);
}

}  // namespace warploom::detail
