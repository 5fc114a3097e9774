// Takes the resident kernel's launches to the driver, in order, with no lock of the engine held.
//
// A launch waits for any thread that is in `cudaFree`, and that one waits for the batches in flight. So behind those, a
// thread of the launcher's makes the call, and the submitter waits for it only while the driver answers.
#pragma once

#include <condition_variable>
#include <thread>

#include "engine/fault_latch.hpp"
#include "engine/trace.hpp"

namespace warploom::detail {

/// Thread-safe. A launch that is refused sets the latch.
class launcher {
 public:
  enum class sender {
    caller,  ///< quicker, but it may have to wait
    own_thread,
    own_thread_in_haste,  ///< the submitter gives up on the driver much sooner
  };

  /// `trace` may be null.
  launcher(platform& device, fault_latch& fault, tracer* trace);

  /// `after` may be null. A `send` must follow.
  void queue(const grid& gpu, std::shared_ptr<stream_mark> after);

  /// Returns once all that was queued has gone to the driver, or the driver is holding another thread up.
  void send(sender who) {
    if (sent_.load(std::memory_order_acquire) != queued_.load(std::memory_order_relaxed)) send_queued(who, false);
  }

  /// Waits for the driver, however long that takes.
  void send_all() { send_queued(sender::caller, true); }

  /// Ends its thread. Nothing may be queued afterwards.
  void stop() { thread_ = {}; }

 private:
  using clock = std::chrono::steady_clock;
  struct pending_launch {
    grid gpu;
    std::shared_ptr<stream_mark> after;
  };

  void send_queued(sender who, bool patient);
  bool try_to_send();
  void launch(const pending_launch& next);
  void serve(const std::stop_token& stop);

  platform& device_;
  fault_latch& fault_;
  tracer* trace_;

  std::mutex mutex_;  ///< guards the next, and writes to the two after it
  std::vector<pending_launch> waiting_;
  std::atomic<u64> queued_{0};
  std::atomic<u64> delegated_{0};  ///< the launcher's thread sees to it that this many are sent
  std::atomic<bool> busy_{false};  ///< some thread owns `sending_`
  std::vector<pending_launch> sending_;
  std::atomic<u64> sent_{0};
  std::atomic<clock::time_point> in_driver_since_{clock::time_point::max()};
  std::condition_variable_any wake_;
  std::jthread thread_;
};

}  // namespace warploom::detail
