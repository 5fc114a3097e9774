#include "engine/fault_latch.hpp"

#include <warploom/host/error.hpp>

#include "support/exit_guard.hpp"
#include "support/log.hpp"

namespace warploom::detail {

bool fault_latch::poll() {
  if (set_.load(std::memory_order_acquire)) return true;
  const device_state state = device_.state();
  if (state == device_state::in_callback) requested_ = true;
  if (state == device_state::reset || (state == device_state::exiting && !barred_by_exit())) {
    set(describe_state(state));
    return true;
  }
  const std::optional<std::string> cause = device_.fault();
  if (!cause) return false;
  const std::optional<std::string> reported = explain_(*cause);
  set(reported ? text(*reported, "; this stopped the kernel: ", *cause) : text("the device has faulted: ", *cause));
  return true;
}

bool fault_latch::device_is_dead() const {
  const device_state state = device_.state();
  return state == device_state::reset || state == device_state::exiting || device_.fault().has_value();
}

void fault_latch::set(std::string message) {
  std::call_once(first_, [&] {
    write_warning_log(message);
    message_ = std::move(message);
    set_.store(true, std::memory_order_release);
  });
}

void fault_latch::throw_if_set() const {
  if (set_.load(std::memory_order_acquire)) throw error{message_};
}

}  // namespace warploom::detail
