// The library's own threads.
#pragma once

#include <pthread.h>

#include <csignal>
#include <future>
#include <thread>

namespace warploom::detail {

/// Starts a thread that takes none of the program's signals. `work` may take a `std::stop_token`.
template <class Work>
std::jthread start_thread(const char* name, Work work) {
  struct signals_blocked {
    signals_blocked() {
      sigset_t all;
      sigfillset(&all);
      for (const int own_fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&all, own_fault);
      pthread_sigmask(SIG_SETMASK, &all, &before);
    }
    ~signals_blocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
    sigset_t before{};
  } const inherited;
  std::jthread thread{std::move(work)};
  pthread_setname_np(thread.native_handle(), name);
  return thread;
}

/// Makes a call that may block for long, on a thread that nobody joins. The future's destructor does not wait.
template <class Call>
std::future<void> call_detached(const char* name, Call call) {
  std::packaged_task<void()> task{std::move(call)};
  std::future<void> ended = task.get_future();
  start_thread(name, std::move(task)).detach();
  return ended;
}

}  // namespace warploom::detail
