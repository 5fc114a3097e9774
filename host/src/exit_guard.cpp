#include "exit_guard.hpp"

#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <set>

#include "log.hpp"

namespace warploom::detail {
namespace {

struct registry {
  std::mutex mutex;
  std::set<const std::function<void()>*> actions;
  pid_t process = getpid();
};

/// Never destroyed: static runtimes may end after it would be.
registry& guards() {
  static auto* const instance = new registry;
  return *instance;
}

void run_guards() {
  if (guards().process != getpid()) return;  // a forked child has neither the kernels nor the threads
  const std::scoped_lock lock{guards().mutex};
  for (const auto* action : guards().actions) (*action)();
}

}  // namespace

exit_guard::exit_guard(std::function<void()> at_exit) : at_exit_{std::move(at_exit)} {
  static const bool registered = std::atexit(run_guards) == 0;
  if (!registered) write_warning_log("could not register an exit handler: park each runtime before exit()");
  const std::scoped_lock lock{guards().mutex};
  guards().actions.insert(&at_exit_);
}

exit_guard::~exit_guard() {
  const std::scoped_lock lock{guards().mutex};
  guards().actions.erase(&at_exit_);
}

}  // namespace warploom::detail
