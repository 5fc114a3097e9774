#include "support/watcher.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>

#include "support/log.hpp"
#include "support/threads.hpp"
#include "support/waiting.hpp"

namespace warploom::detail {

struct watcher::state {
  void serve() {
    std::list<errand> waiting;
    while (take_arrivals(waiting)) {
      bool gave_up = false;
      wait_until([&] { return has_news || std::ranges::any_of(waiting, &state::is_due); },
                 [&] { return gave_up = gives_up(); });
      for (std::list<errand> due = take_due(waiting, gave_up); !due.empty(); due.pop_front()) run(due.front());
    }
  }

  /// Returns false when the thread is to end.
  bool take_arrivals(std::list<errand>& waiting) {
    constexpr std::chrono::microseconds alertness{200};  // a few times what waking a thread takes
    if (waiting.empty()) wait_until([&] { return has_news.load(); }, alertness);
    std::unique_lock lock{mutex};
    wake.wait(lock, [&] { return !waiting.empty() || !arrivals.empty() || finishing; });
    waiting.splice(waiting.end(), arrivals);
    has_news = false;
    return serving = !waiting.empty();
  }

  /// It asks the newest first. So errands that become due in order are done in order.
  static std::list<errand> take_due(std::list<errand>& waiting, bool all) {
    std::list<errand> due;
    for (auto after = waiting.end(); after != waiting.begin();) {
      const auto each = std::prev(after);
      all || is_due(*each) ? due.splice(due.begin(), waiting, each) : static_cast<void>(--after);
    }
    return due;
  }

  static bool is_due(const errand& each) { return each.is_due(); }

  bool gives_up() const noexcept try { return is_hopeless(); } catch (const std::exception&) {
    return true;
  }

  static void run(const errand& each) try { each.run(); } catch (const std::exception& problem) {
    write_warning_log(text("a callback threw: ", problem.what()));
  } catch (...) {
    write_warning_log("a callback threw something that is not a std::exception");
  }

  const char* thread_name;
  std::function<bool()> is_hopeless;
  std::atomic<bool> has_news{false};
  std::condition_variable wake;
  std::mutex mutex;  ///< guards the rest
  std::list<errand> arrivals;
  bool serving = false;
  bool finishing = false;
  std::jthread thread;
};

watcher::watcher(const char* thread_name, std::function<bool()> is_hopeless) : state_{std::make_shared<state>()} {
  state_->thread_name = thread_name;
  state_->is_hopeless = std::move(is_hopeless);
}

watcher::~watcher() { finish(); }

void watcher::add(errand next) {
  const std::scoped_lock lock{state_->mutex};
  if (!state_->serving) {
    state_->thread = start_thread(state_->thread_name, [kept = state_] { kept->serve(); });
    if (state_->finishing) state_->thread.detach();
    state_->serving = true;
  }
  state_->arrivals.push_back(std::move(next));
  state_->has_news = true;
  state_->wake.notify_one();
}

void watcher::finish() {
  std::unique_lock lock{state_->mutex};
  state_->finishing = true;
  state_->has_news = true;
  state_->wake.notify_one();
  std::jthread ending = std::move(state_->thread);
  lock.unlock();
  if (ending.get_id() == std::this_thread::get_id()) ending.detach();
}

}  // namespace warploom::detail
