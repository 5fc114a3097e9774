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
  return wait_until([&] { return has_ended(batch); }, [&] { return fault_.poll(); }, timeout);
}

std::optional<verdict> host_engine::verdict_of(batch_state& batch) {
  if (batch.captured != nullptr) {
    // The newest replay that has ended.
    fault_.poll_and_throw();
    const outcome result{batch.home->layout().host.outcomes[0].load()};
    if (!result.troubled()) return std::nullopt;
    const lock_type lock{mutex_};
    return closed_ ? verdict{.unlisted = batch.home->layout().host.troubles[0].failures.load()}
                   : read_verdict(*device_, batch.home->layout(), result.bits >> 2);
  }
  if (const auto result = batch.home->outcome_of(batch.sequence); result && !result->troubled()) return std::nullopt;
  if (!batch.retired.load(std::memory_order_acquire)) {
    fault_.throw_if_set();
    const lock_type lock{mutex_};
    batch.home->collect(batch);
  }
  return batch.trouble;
}

void host_engine::check(batch_state& batch) {
  if (const std::optional<verdict> result = verdict_of(batch)) throw_verdict(*result, batch.count, batch.spawns);
}

std::vector<failure> host_engine::failures(batch_state& batch) {
  await(batch, std::chrono::nanoseconds::max());
  std::optional<verdict> result = verdict_of(batch);
  return result ? std::move(result->failures) : std::vector<failure>{};
}

std::size_t host_engine::progress(batch_state& batch) {
  const u32 so_far = batch.home->progress_of(batch.sequence);
  if (!await(batch, {})) return so_far;  // which notices a fault, for a caller that loops on this alone
  const std::optional<verdict> result = verdict_of(batch);
  return result ? result->finished : batch.count;
}

bool host_engine::unit_ready(batch_state& batch, std::size_t unit) {
  if (batch.marks.data() == nullptr) throw error{"unit_ready needs a batch that was submitted with track_units"};
  if (unit >= batch.count) throw error{text("there is no unit ", unit, " in a batch of ", batch.count)};
  if (__atomic_load_n(reinterpret_cast<const u8*>(batch.marks.data()) + unit, __ATOMIC_ACQUIRE) != 0) return true;
  // A caller may spin on this alone, so it must notice a fault, though not at the price of a query each time.
  constexpr u32 misses_a_check = 4096;
  if (batch.count_miss() % misses_a_check == 0) fault_.poll();
  fault_.throw_if_set();
  return false;
}

std::vector<running_unit> host_engine::running(batch_state& batch) {
  fault_.poll_and_throw();
  const lock_type lock{mutex_};
  return has_ended(batch) ? std::vector<running_unit>{} : batch.home->running_in(batch.sequence);
}

void host_engine::cancel(batch_state& batch) {
  const profiler_range range{"cancel"};
  const lock_type lock{mutex_};
  if (!has_ended(batch)) batch.home->cancel(batch.sequence, batch.sequence + 1);
}

}  // namespace warploom::detail
