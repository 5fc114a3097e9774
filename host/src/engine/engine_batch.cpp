// What a batch's handle can ask and do.
#include "engine/host_engine.hpp"
#include "support/profiler_range.hpp"
#include "support/text.hpp"

namespace warploom::detail {

/// The outcome is read first: if the slot has been reused since, the batch was marked as retired before that.
bool host_engine::has_ended(const batch_state& batch) {
  return batch.captured != nullptr || batch.home->outcome_of(batch.sequence) ||
         batch.retired.load(std::memory_order_acquire);
}

bool host_engine::await(batch_state& batch, std::chrono::nanoseconds timeout) {
  const profiler_range range{"wait"};
  // A host function holds up its stream, and whatever shares a hardware queue with that.
  std::optional<std::chrono::steady_clock::time_point> give_up_at;
  const auto refuse_if_stuck_in_callback = [&] {
    const auto now = std::chrono::steady_clock::now();
    if (!give_up_at || (lock_type{mutex_}, batch.home->is_at_work())) give_up_at = now + std::chrono::seconds{1};
    if (now > *give_up_at) throw error{"cannot wait in a host function on a stream for a batch that does not start"};
  };
  const auto hopeless = [&] {
    if (is_hopeless()) return true;
    if (timeout == timeout.max() && device_->state() == device_state::in_callback) refuse_if_stuck_in_callback();
    return false;
  };
  if (!wait_until([&] { return has_ended(batch); }, hopeless, timeout)) return false;
  reclaim();
  return true;
}

std::optional<verdict> host_engine::verdict_of(batch_state& batch) {
  if (batch.captured != nullptr) {
    // The newest replay that has ended.
    throw_if_hopeless();
    const outcome result{batch.home->layout().host.outcomes[0].load()};
    if (!result.troubled()) return std::nullopt;
    const lock_type lock{mutex_};
    return closed_ ? verdict{.unlisted = batch.home->layout().host.troubles[0].failures.load()}
                   : read_verdict(batch.home->layout(), result.bits >> 2, batch.count, batch.shift);
  }
  if (const auto result = batch.home->outcome_of(batch.sequence); result && !result->troubled()) return std::nullopt;
  stop_if_barred();  // `exit` may have cancelled it
  if (!batch.retired.load(std::memory_order_acquire)) {
    fault_.throw_if_set();
    const lock_type lock{mutex_};
    batch.home->collect(batch);
  }
  return batch.trouble;
}

void host_engine::check(batch_state& batch) {
  if (const std::optional<verdict> result = verdict_of(batch))
    throw_verdict(*result, batch.count, batch.spawns, batch.has_edges);
}

std::vector<failure> host_engine::failures(batch_state& batch) {
  await(batch, std::chrono::nanoseconds::max());
  std::optional<verdict> result = verdict_of(batch);
  return result ? std::move(result->failures) : std::vector<failure>{};
}

std::size_t host_engine::progress(batch_state& batch) {
  const u32 bundles = batch.home->progress_of(batch.sequence);
  const u32 so_far = bundles != 0 ? ((bundles - 1) << batch.shift) + 1 : 0;  // one bundle may have a single unit
  if (!await(batch, {})) return so_far;  // which notices a fault, for a caller that loops on this alone
  if (const std::optional<verdict> result = verdict_of(batch)) return result->finished;
  if (!batch.counts_on_device) return batch.count;
  if (batch.captured != nullptr) return batch.home->count_of(0);
  const lock_type lock{mutex_};
  batch.home->collect(batch);
  return batch.counted;
}

bool host_engine::unit_ready(batch_state& batch, std::size_t unit) {
  if (batch.marks.data() == nullptr) throw error{"unit_ready needs a batch that was submitted with track_units"};
  if (unit >= batch.count) throw error{text("there is no unit ", unit, " in a batch of ", batch.count)};
  const u8* mark = reinterpret_cast<const u8*>(batch.marks.data()) + (unit >> batch.shift);
  if (__atomic_load_n(mark, __ATOMIC_ACQUIRE) != 0) return true;
  // A caller may spin on this alone, so it must notice a fault, though not at the price of a query each time.
  constexpr u32 misses_a_check = 4096;
  if (batch.count_miss() % misses_a_check == 0) is_hopeless();
  fault_.throw_if_set();
  return false;
}

std::vector<running_unit> host_engine::running(batch_state& batch) {
  throw_if_hopeless();
  channel& ring = *batch.home;
  const std::scoped_lock one_at_a_time{inquiring_};
  lock_type lock{mutex_};
  if (has_ended(batch) || !ring.is_at_work()) return {};
  ring.ask_for_activities();
  lock.unlock();
  // The relay does not answer while it helps with a unit as wide as the only block. That leaves the copy.
  const auto settled = [&] { return ring.is_answered() || (lock_type{mutex_}, !ring.is_at_work()); };
  const bool heard = wait_until(settled, [&] { return is_hopeless(); }, std::chrono::milliseconds{100});
  lock.lock();
  ring.inquire(inquiry::none);
  lock.unlock();
  fault_.throw_if_set();
  return heard && !ring.is_answered() ? std::vector<running_unit>{} : ring.running_in(batch);
}

void host_engine::cancel(batch_state& batch) {
  const profiler_range range{"cancel"};
  if (home_.forked() || device_->state() == device_state::reset) return;
  lock_type lock{mutex_};
  if (has_ended(batch)) return;
  batch.home->cancel(batch.sequence, batch.sequence + 1);
  lock.unlock();
  if (batch.by_pieces) cancel_before_start(batch);
}

void host_engine::on_done(const batch_state& batch, std::function<void()> callback) {
  require_own_process();
  callbacks_.add({.is_due = [&batch] { return has_ended(batch); }, .run = std::move(callback)});
}

void call_back_at_once(std::function<void()> callback) {
  watcher once{"warploom-done", [] { return true; }};
  once.finish();
  once.add({.is_due = [] { return true; }, .run = std::move(callback)});
}

}  // namespace warploom::detail
