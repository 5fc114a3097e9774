#include "engine/launcher.hpp"

#include <utility>

#include "support/exit_guard.hpp"
#include "support/threads.hpp"
#include "support/waiting.hpp"

namespace warploom::detail {

launcher::launcher(platform& device, fault_latch& fault, tracer* trace)
    : device_{device}, fault_{fault}, trace_{trace} {
  constexpr std::size_t usual_launches = 16;
  waiting_.reserve(usual_launches);
  sending_.reserve(usual_launches);
  thread_ = start_thread("warploom-launch", [this](const std::stop_token& stop) { serve(stop); });
}

void launcher::queue(const grid& gpu, std::shared_ptr<stream_mark> after) {
  const std::scoped_lock lock{mutex_};
  waiting_.push_back({gpu, std::move(after)});
  ++queued_;
}

/// It waits, so that a `cudaDeviceSynchronize` after a `submit` covers that batch.
void launcher::send_queued(sender who, bool patient) {
  const std::chrono::milliseconds held_up{who == sender::own_thread_in_haste ? 1 : 20};
  const u64 wanted = queued_;
  // A tool that serialises launches expects them in the caller. Once `exit` bars other threads, nobody else can.
  const bool in_person = who == sender::caller || device_.facts().launches_block || exit_has_begun();
  const auto is_sent = [&] { return sent_ >= wanted; };
  const auto is_held_up = [&] { return in_driver_since_.load() < clock::now() - held_up; };
  if (in_person && device_.state() != device_state::in_callback) {
    wait_until([&] { return is_sent() || try_to_send(); }, is_held_up);
    if (is_sent()) return;
  }
  {
    const std::scoped_lock lock{mutex_};
    delegated_ = larger(delegated_.load(), wanted);
  }
  wake_.notify_one();
  wait_until(is_sent, [&] { return !patient && is_held_up(); });
}

/// Sends what is queued now, unless another thread is sending.
bool launcher::try_to_send() {
  if (busy_.load(std::memory_order_relaxed) || busy_.exchange(true, std::memory_order_acquire)) return false;
  {
    const std::scoped_lock lock{mutex_};
    waiting_.swap(sending_);
  }
  for (const pending_launch& next : sending_) {
    in_driver_since_ = clock::now();
    launch(next);
    in_driver_since_ = clock::time_point::max();
    ++sent_;
  }
  sending_.clear();
  busy_.store(false, std::memory_order_release);
  return true;
}

void launcher::launch(const pending_launch& next) try {
  const traced_span span{trace_, "wake"};
  if (!barred_by_exit()) device_.launch_resident(next.gpu, next.after.get());
} catch (const std::exception& problem) {
  // The batch is published and nothing will run it. If the kernel itself has faulted, a poll will say more.
  if (!fault_.device_is_dead()) fault_.set(problem.what());
}

void launcher::serve(const std::stop_token& stop) {
  constexpr std::chrono::microseconds alertness{500};  // waking a thread takes ten times as long as a launch
  const auto has_work = [&] { return sent_ < delegated_; };
  for (std::unique_lock lock{mutex_}; wake_.wait(lock, stop, has_work); lock.lock()) {
    lock.unlock();
    do {
      wait_until([&] { return !has_work() || try_to_send(); });
    } while (wait_until(has_work, alertness));
  }
}

}  // namespace warploom::detail
