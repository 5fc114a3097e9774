#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "support/threads.hpp"

namespace warploom::detail {

/// A thread that calls `tick` after each `period`, until it is destroyed.
template <class Tick>
std::jthread start_ticker(const char* name, std::chrono::milliseconds period, Tick tick) {
  return start_thread(name, [period, tick](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any never;
    std::unique_lock lock{mutex};
    while (!never.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) tick();
  });
}

}  // namespace warploom::detail
