// What an engine does when no call of the program's gives it the chance: giving memory back, and seeing `exit` through.
#include <dlfcn.h>

#include "engine/host_engine.hpp"
#include "support/log.hpp"
#include "support/threads.hpp"

namespace warploom::detail {

using namespace std::chrono_literals;

void host_engine::tick() noexcept try {
  renew_exit_handler();
  if (exit_has_begun()) return watch_exit();
  if (fault_.take_request()) fault_.poll();
  tidy_memory();
} catch (const std::exception& problem) {
  write_warning_log(problem.what());
}

/// Whether the driver has just answered a call. It does not while a thread waits in it for the kernels to end.
bool host_engine::driver_answers() {
  if (!upkeep_.knock.valid()) {
    upkeep_.knock = call_detached("warploom-knock", [this] { device_->knock(); });
    upkeep_.knocked_at = std::chrono::steady_clock::now();
  }
  if (upkeep_.knock.wait_for(5ms) != std::future_status::ready) return false;
  upkeep_.knock = {};
  return true;
}

void host_engine::tidy_memory() {
  if (device_->state() != device_state::usable) return;
  // Blocks that have been idle for one to two of these are unlikely to be wanted soon.
  constexpr std::chrono::milliseconds span{750};
  if (const auto now = std::chrono::steady_clock::now(); now - upkeep_.span_began > span) {
    upkeep_.span_began = now;
    upkeep_.stale_before = std::exchange(upkeep_.span_moment, cache_.now());
  }
  lock_type lock{mutex_, std::try_to_lock};  // a call that has it will retire what has ended
  if (!lock) return;
  constexpr std::size_t worth_a_look = 16 << 20;
  std::size_t held_bytes = 0;
  for_each_channel([&](const channel& ring) { held_bytes += ring.held_bytes(); });
  if (reclaimer_.holds_memory() || held_bytes > worth_a_look) retire();
  const bool dropped = reclaimer_.has_any_before(oldest_in_flight());
  lock.unlock();

  // A `cudaDeviceReset` waits for the same batches as this memory did. No call must overlap what it does next.
  const bool due = dropped || device_->owes_memory() || cache_.has_surplus(upkeep_.stale_before);
  if (!due || !driver_answers()) return;
  reclaim();
  cache_.release_surplus(upkeep_.stale_before);
  if (device_->owes_memory()) device_->return_memory();
}

/// Some clean-up that is to come may wait for the kernel, so it must not linger. Its batches go on, since the runtime's
/// destructor may be to come as well.
void host_engine::begin_exit() noexcept {
  Dl_info place{};
  may_be_left_at_exit_ = dladdr(owner_, &place) == 0;  // which knows the addresses of static objects
  if (device_->state() == device_state::reset) return;
  const lock_type lock{mutex_};
  resident_.stop_lingering();
}

/// Ends the batches that a library's clean-up has been waiting for, unless they are a static runtime's.
void host_engine::watch_exit() {
  const bool is_over = barred_by_exit() && !upkeep_.knock.valid();
  if (!may_be_left_at_exit_ || is_over || !is_at_work() || driver_answers()) return;
  const auto stalled = std::chrono::steady_clock::now() - upkeep_.knocked_at;
  if (stalled > 1s && !std::exchange(upkeep_.gave_up, true)) {
    bar_other_threads();
    cancel_everything();
  }
  if (stalled < 2s) return;
  const lock_type lock{mutex_};
  for_each_channel([](channel& ring) { ring.inquire(inquiry::halt); });
}

/// CUDA is about to shut down, and nobody will read the results. A unit that never ends is left to the driver.
void host_engine::end_exit() noexcept try {
  cancel_everything();
  wait_until([&] { return !is_at_work(); }, [&] { return fault_.device_is_dead(); }, 1s);
} catch (const std::exception& problem) {
  write_warning_log(problem.what());
}

void host_engine::cancel_everything() {
  if (device_->state() == device_state::reset) return;
  const lock_type lock{mutex_};
  resident_.stop_lingering();
  resident_.ring().abandon_unfinished();
  for_each_channel([](channel& ring) { ring.cancel(ring.retired(), ring.next()); });
}

bool host_engine::is_at_work() {
  if (device_->state() == device_state::reset) return false;
  bool at_work = false;
  const lock_type lock{mutex_};
  for_each_channel([&](const channel& ring) { at_work = at_work || ring.is_at_work(); });
  return at_work;
}

}  // namespace warploom::detail
