// A forked child has a copy of each object, but none of the threads, kernels or held locks that go with it.
#pragma once

#include <pthread.h>

#include <atomic>

namespace warploom::detail {

/// Remembers which process made it.
class home_process {
 public:
  home_process() {
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  }

  /// Whether this is a child's copy.
  bool forked() const { return forks.load(std::memory_order_relaxed) != born_; }

 private:
  static inline std::atomic<unsigned> forks{0};  ///< between the first process and this one
  unsigned born_ = forks.load(std::memory_order_relaxed);
};

}  // namespace warploom::detail
