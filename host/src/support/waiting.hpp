// How the host waits: it spins while an answer is likely to come soon, and then sleeps.
#pragma once

#include <chrono>
#include <concepts>
#include <thread>

#include <warploom/device/base/config.hpp>

namespace warploom::detail {

/// Polls `done` until it holds or the time is up. Now and then, and always before giving up, it asks `hopeless`, which
/// is slow, and stops if that holds. Returns false only for a timeout.
template <class Done, std::predicate Hopeless>
bool wait_until(const Done& done, const Hopeless& hopeless,
                std::chrono::nanoseconds timeout = std::chrono::nanoseconds::max()) {
  using namespace std::chrono_literals;
  constexpr std::chrono::nanoseconds check_period = 250us;
  // A sleep can overshoot by 0.1 ms, which matters little from here on.
  constexpr std::chrono::nanoseconds spin_time = 4ms;
  constexpr std::chrono::nanoseconds longest_sleep = 1ms;

  if (done()) return true;
  const auto start = std::chrono::steady_clock::now();
  for (std::chrono::nanoseconds next_check = check_period;;) {
    for (int spin = 0; spin < 16; ++spin) {
      if (done()) return true;
    }
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
    if (waited >= smaller(next_check, timeout)) {
      if (hopeless()) return true;
      if (waited >= timeout) return done();
      next_check = waited + check_period;
    }
    if (waited > spin_time) {
      std::this_thread::sleep_for(smaller(smaller(waited / 128, longest_sleep), timeout - waited));
    } else if (waited > check_period) {
      std::this_thread::yield();
    }
  }
}

/// For a wait that is never hopeless.
template <class Done>
bool wait_until(const Done& done, std::chrono::nanoseconds timeout = std::chrono::nanoseconds::max()) {
  return wait_until(done, [] { return false; }, timeout);
}

}  // namespace warploom::detail
