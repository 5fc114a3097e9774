#include "support/exit_guard.hpp"

#include <link.h>
#include <unistd.h>

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <utility>

#include <warploom/device/base/cpu_lane.hpp>
#include <warploom/host/error.hpp>
#include <warploom/host/survey.hpp>

#include "support/log.hpp"
#include "support/waiting.hpp"

namespace warploom::detail {
namespace {

using exit_clock = std::chrono::steady_clock;

std::atomic<bool> exit_begun{false};
std::atomic<exit_clock::rep> barred_since{0};  // the clock's count, or zero until then
std::atomic<u32> exit_delays{0};
thread_local bool exiting_here = false;

u64 libraries_loaded() {
  u64 count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* first, std::size_t, void* to) { return *static_cast<u64*>(to) = first->dlpi_adds, 1; }, &count);
  return count;
}

/// The one place where the library prints unasked: the process is ending, and nothing else would say why.
void explain_exit_from_task() {
  const bool in_body = cpu::current.shared != nullptr;
  if (!in_body && !calling_needs::active) return;
  std::fprintf(stderr,
               "warploom: a task's %s ended the process on the host; it and all it calls must be __host__ __device__\n",
               in_body ? "body" : "needs()");
}

}  // namespace

class exit_handlers {
 public:
  /// Never destroyed: static runtimes may end after it would be.
  static exit_handlers& get() {
    static auto* const instance = new exit_handlers;
    return *instance;
  }

  void add(const exit_guard& guard) {
    const std::scoped_lock lock{mutex_};
    // If the first runtime was on the CPU, CUDA may have added its own handler after that one's.
    if (!has_last_) {
      register_handler([] { explain_exit_from_task(), get().run_last(false); });
    } else if (guard.uses_cuda_ && !has_last_for_cuda_) {
      register_handler([] { get().run_last(true); });
    }
    has_last_ = true;
    has_last_for_cuda_ |= guard.uses_cuda_;
    guards_.insert(&guard);
  }

  void remove(const exit_guard& guard) {
    const std::scoped_lock lock{mutex_};
    guards_.erase(&guard);
  }

  /// A handler cannot be moved or taken back, only added again. So do that when a library has been loaded, and ever
  /// more rarely afterwards, since its constructors may still be running.
  void renew(bool thread_ends) {
    constexpr u64 recent = 1000;
    const std::scoped_lock lock{mutex_};
    if (guards_.empty() || exit_begun) return;
    const u64 loaded = libraries_loaded();
    calls_since_load_ = std::exchange(libraries_, loaded) != loaded ? 1 : calls_since_load_ + 1;
    const bool due =
        thread_ends ? gettid() == getpid() || calls_since_load_ < recent : std::has_single_bit(calls_since_load_);
    if (due) register_handler([] { get().run_first(); });
  }

 private:
  /// A child must not inherit the mutex, or a lock that is taken under it, from a thread that it lacks.
  exit_handlers() {
    const auto unlock = [] { get().mutex_.unlock(); };
    pthread_atfork([] { get().mutex_.lock(); }, unlock, unlock);
  }

  static void register_handler(void (*handler)()) {
    if (std::atexit(handler) != 0)
      write_warning_log("could not register an exit handler: park each runtime before exit()");
  }

  void run_first() {
    exiting_here = true;
    exit_begun = true;
    const std::scoped_lock lock{mutex_};
    for (const exit_guard* guard : guards_) {
      if (!guard->home_.forked()) guard->at_exit_.first();
    }
  }

  void run_last(bool only_cuda) {
    exiting_here = true;
    exit_begun = true;
    const std::scoped_lock lock{mutex_};
    bool busy = false;
    for (const exit_guard* guard : guards_) {
      if (guard->home_.forked() || (only_cuda && !guard->uses_cuda_)) continue;
      busy = true;
      bar_other_threads();
      guard->at_exit_.last();
    }
    if (!busy && (!has_last_for_cuda_ || home_.forked())) return;
    bar_other_threads();
    wait_until([] { return exit_delays == 0; }, std::chrono::seconds{1});
  }

  std::mutex mutex_;
  std::set<const exit_guard*> guards_;
  bool has_last_ = false;
  bool has_last_for_cuda_ = false;
  u64 libraries_ = 0;
  u64 calls_since_load_ = 0;
  home_process home_;
};

exit_guard::exit_guard(bool uses_cuda, actions at_exit) : uses_cuda_{uses_cuda}, at_exit_{std::move(at_exit)} {
  exit_handlers::get().add(*this);
  expect_exit_from_this_thread();
}

exit_guard::~exit_guard() { exit_handlers::get().remove(*this); }

void renew_exit_handler() { exit_handlers::get().renew(false); }

/// `exit` destroys its thread's own objects before it calls any handler.
void expect_exit_from_this_thread() {
  struct renewal {
    ~renewal() { exit_handlers::get().renew(true); }
  };
  thread_local const renewal at_end;
}

/// The thread that loads the library is usually the one that returns from `main`.
[[gnu::constructor]] static void expect_exit_from_loading_thread() { expect_exit_from_this_thread(); }

bool exit_has_begun() { return exit_begun.load(std::memory_order_relaxed); }

void bar_other_threads() {
  exit_clock::rep never = 0;
  barred_since.compare_exchange_strong(never, exit_clock::now().time_since_epoch().count());
}

bool barred_by_exit() { return barred_since != 0 && !exiting_here; }

void stop_if_barred() {
  if (!barred_by_exit()) return;
  std::this_thread::sleep_until(exit_clock::time_point{exit_clock::duration{barred_since.load()}} +
                                std::chrono::seconds{5});
  throw error{"the process is exiting"};
}

exit_delay::exit_delay() noexcept { ++exit_delays; }
exit_delay::~exit_delay() { --exit_delays; }

}  // namespace warploom::detail
