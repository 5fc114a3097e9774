// A thread that does each errand once it is due. It starts with the first, and sleeps while there is none.
#pragma once

#include <functional>
#include <memory>

namespace warploom::detail {

/// Thread-safe. An errand may add others, and may destroy the watcher.
class watcher {
 public:
  struct errand {
    std::function<bool()> is_due;  ///< quick; once true, it stays so
    std::function<void()> run;     ///< what it throws is logged
  };

  /// `is_hopeless` is asked now and then while errands wait. Once it holds or throws, they are all due.
  watcher(const char* thread_name, std::function<bool()> is_hopeless);
  ~watcher();
  watcher(const watcher&) = delete;
  watcher& operator=(const watcher&) = delete;

  void add(errand next);

  /// Waits until no errand is left, unless an errand calls it. Those added later are done on a thread that nobody
  /// joins.
  void finish();

 private:
  struct state;
  std::shared_ptr<state> state_;
};

}  // namespace warploom::detail
