// `exit()` destroys no local runtime and stops no thread, and it runs clean-ups that would wait for the kernels.
//
// It calls the newest handler first. So two are kept: one that comes before those of all other libraries, and one that
// comes after the destructors of static runtimes, just before CUDA shuts down.
#pragma once

#include <functional>

#include "support/home_process.hpp"

namespace warploom::detail {

/// Calls its actions if the process exits while it is alive. Make it after CUDA has started.
class exit_guard {
 public:
  struct actions {
    std::function<void()> first;
    std::function<void()> last;
  };

  exit_guard(bool uses_cuda, actions at_exit);
  ~exit_guard();
  exit_guard(const exit_guard&) = delete;
  exit_guard& operator=(const exit_guard&) = delete;

 private:
  friend class exit_handlers;
  bool uses_cuda_;
  actions at_exit_;
  home_process home_;
};

/// Makes the first handler the newest again, in case a library has added one. Call it every few milliseconds.
void renew_exit_handler();

/// Has that done at the last moment, should this thread be the one to call `exit`.
void expect_exit_from_this_thread();

bool exit_has_begun();

/// From now on, only the thread that is in `exit` may use a runtime.
void bar_other_threads();
bool barred_by_exit();

/// A barred thread sleeps here while the process ends, since an exception would most likely abort it. If the process
/// lives on for seconds, it may be waiting for this thread, which then gets the exception after all.
void stop_if_barred();

/// Keeps CUDA from shutting down while this thread is in a call. Ask `barred_by_exit` after making it.
class exit_delay {
 public:
  exit_delay() noexcept;
  ~exit_delay();
  exit_delay(const exit_delay&) = delete;
  exit_delay& operator=(const exit_delay&) = delete;
};

}  // namespace warploom::detail
