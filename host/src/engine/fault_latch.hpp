// How an engine learns that the device has faulted, and what it says from then on.
#pragma once

#include <atomic>
#include <mutex>

#include <warploom/host/platform.hpp>

namespace warploom::detail {

/// Thread-safe. It keeps the first fault.
class fault_latch {
 public:
  /// Given CUDA's words for a fault, returns why a kernel stopped itself, if one did.
  using explainer = std::function<std::optional<std::string>(const std::string& cause)>;

  fault_latch(platform& device, explainer explain) : device_{device}, explain_{std::move(explain)} {}

  /// Asks the device, and returns whether the latch is set. Hold no lock that the explainer takes.
  bool poll();

  /// Stricter than that: a refused launch also sets the latch, but the kernels before it go on using their memory.
  bool device_is_dead() const;

  /// Whether a thread that may not ask the device has polled since the last call. Another should then poll for it.
  bool take_request() { return requested_.exchange(false); }

  void set(std::string message);
  void throw_if_set() const;

 private:
  platform& device_;
  explainer explain_;
  std::once_flag first_;
  std::string message_;
  std::atomic<bool> requested_{false};
  std::atomic<bool> set_{false};  ///< its release publishes `message_`
};

}  // namespace warploom::detail
