#include "log.hpp"

#include <nvtx3/nvToolsExt.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <cstdlib>
#include <string_view>

namespace warploom::detail {
namespace {

/// Not in spdlog's registry, which belongs to the program. Never destroyed, since a static runtime logs as it ends.
spdlog::logger& logger() {
  static spdlog::logger* const instance = [] {
    auto* made = new spdlog::logger{"warploom", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
    const char* level = std::getenv("WARPLOOM_LOG");
    made->set_level(level != nullptr ? spdlog::level::from_str(level) : spdlog::level::off);
    return made;
  }();
  return *instance;
}

nvtxDomainHandle_t domain() {
  static const auto handle = nvtxDomainCreateA("warploom");
  return handle;
}

}  // namespace

bool switched_on(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' && std::string_view{value} != "0";
}

bool debug_log_enabled() { return logger().should_log(spdlog::level::debug); }
void write_debug_log(const std::string& line) { logger().log(spdlog::level::debug, spdlog::string_view_t{line}); }
void write_warning_log(const std::string& line) { logger().log(spdlog::level::warn, spdlog::string_view_t{line}); }

profiler_range::profiler_range(const char* name) {
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = name;
  nvtxDomainRangePushEx(domain(), &event);
}

profiler_range::~profiler_range() { nvtxDomainRangePop(domain()); }

}  // namespace warploom::detail
