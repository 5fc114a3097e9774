#include <spdlog/spdlog.h>

void say(const char* what, unsigned long long value) {
  spdlog::set_pattern("%v");
  spdlog::info("{} {}", what, value);
}
