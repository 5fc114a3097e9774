// The memory of buffers and plans, which is released only once the batches that may use it have ended.
#include "engine/host_engine.hpp"
#include "support/log.hpp"
#include "support/profiler_range.hpp"

namespace warploom::detail {

u64 host_engine::oldest_in_flight() {
  u64 oldest = reclaimer_.next_order();
  for_each_channel([&](const channel& ring) {
    if (const batch_state* batch = ring.oldest()) oldest = smaller(oldest, batch->order);
  });
  return oldest;
}

void host_engine::retire() {
  for_each_channel([](channel& ring) { ring.retire(); });
}

void host_engine::reclaim() {
  if (!reclaimer_.holds_memory() || home_.forked()) return;
  const device_state state = device_->state();
  if (state == device_state::in_callback || state == device_state::exiting) return;
  const std::scoped_lock releasing{releasing_};
  for (;;) {
    lock_type lock{mutex_};
    if (state != device_state::reset) retire();
    if (!reclaimer_.has_any_before(state != device_state::reset ? oldest_in_flight() : reclaimer_.next_order())) return;
    const reclaimer::held_memory taken = reclaimer_.take();
    lock.unlock();
    reclaimer_.release(taken);
  }
}

void host_engine::forget_graphs(bool all) {
  lock_type lock{mutex_};
  const auto plans = launches_.forget_graphs(all);
  lock.unlock();
}

std::byte* host_engine::allocate(std::size_t bytes) {
  require_driver();
  forget_graphs(false);
  {
    const lock_type lock{mutex_};
    retire();  // the cache can give up only what has come back to it
  }
  reclaim();
  return cache_.allocate(memory_kind::device, bytes);
}

void host_engine::release_later(std::byte* memory, std::size_t bytes) noexcept try {
  if (home_.forked()) return;
  {
    const lock_type lock{mutex_};
    reclaimer_.release_later(memory, bytes);
  }
  reclaim();
} catch (const std::exception& problem) {
  write_warning_log(problem.what());
}

void host_engine::fill(std::byte* device, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  from != nullptr ? device_->copy(device, from, bytes) : device_->zero(device, bytes);
}

void host_engine::download(void* to, const std::byte* device, std::size_t bytes, stream_handle stream) {
  const profiler_range range{"to_host"};
  require_driver();
  wait_for_earlier_batches();
  const auto stream_is_done = [&] { return device_->query(stream, false) != stream_state::busy; };
  if (!stream_is_done()) {
    dismiss();  // a kernel there may be waiting for the SMs
    wait_until(stream_is_done);
  }
  if (bytes != 0) device_->copy(to, device, bytes);
}

}  // namespace warploom::detail
