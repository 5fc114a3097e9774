#pragma once

#include <chrono>
#include <mutex>

namespace warploom::detail {

/// A mutex that is held for far less time than it takes to wake a thread. So a thread that finds it locked spins first.
class brief_mutex {
 public:
  void lock() {
    if (!try_lock() && !spin()) mutex_.lock();
  }
  bool try_lock() { return mutex_.try_lock(); }
  void unlock() { mutex_.unlock(); }

 private:
  bool spin() {
    using clock = std::chrono::steady_clock;
    for (const auto end = clock::now() + std::chrono::microseconds{5}; clock::now() < end;) {
      if (try_lock()) return true;
    }
    return false;
  }

  std::mutex mutex_;
};

}  // namespace warploom::detail
