#include "engine/resident_kernel.hpp"

#include <utility>

#include "support/log.hpp"

namespace warploom::detail {
namespace {

lease_policy lease_policy_for(const device_facts& facts, const grid& gpu) {
  if (facts.launches_block) return lease_policy::one_batch;
  return gpu.idle_ns == forever ? lease_policy::unlimited : lease_policy::one_lease;
}

}  // namespace

resident_kernel::resident_kernel(platform& device, memory_cache& cache, launcher& launches, tracer* trace,
                                 const grid& like, const shape_policy& shapes, const tuning& knobs)
    : launcher_{launches},
      trace_{trace},
      ring_{device, cache, like, knobs.ring_slots, knobs.counter_origin},
      policy_{knobs.counter_origin, lease_policy_for(device.facts(), like)},
      idle_ns_{like.idle_ns},
      shapes_{shapes},
      shape_{shapes.full()},
      first_relievable_{knobs.counter_origin} {}

/// Sets the shape for a batch, and returns whether it needs a launch of its own.
bool resident_kernel::choose_launch(const packed_batch& packed, bool behind, launch_policy::clock::time_point now) {
  const batch_header& header = packed.batch.header;
  const workload& work = packed.work;
  const bool alone = ring_.oldest() == nullptr;
  const bool anew = policy_.before_publishing(
      {.now = now, .closed = closed(), .stream_busy = behind, .sequence = ring_.next(), .retired = ring_.retired()});

  // A launch starts when the last has drained. A batch that may overlap must not wait for that, so it keeps the shape
  // if it can, and otherwise all that is in flight moves to a launch that can run anything.
  const bool fits = shapes_.can_run(shape_, work);
  const bool overlaps = !header.has(batch_flag::ordered) && !alone && !behind;
  if (overlaps && (!fits || ring_.retired() < reshaped_at_)) {
    if (!anew) policy_.relaunch(now);
    take_over(shapes_.full());
    return true;
  }

  launch_shape shape = shape_;
  if (header.has(batch_flag::unfinished)) {
    if (!fits) shape = shapes_.full();
  } else if (anew && (alone || behind)) {
    shape = shapes_.best_for(work);
  } else if (!overlaps) {
    shape = shapes_.follow(shape_, work);
  }
  const bool reshapes = shape != shape_;
  shape_ = shape;
  if (reshapes && !anew) policy_.relaunch(now);
  if (reshapes) reshaped_at_ = ring_.next();
  if (behind) {
    // The work on that stream may be waiting for an earlier batch, so no batch must be moved behind it.
    first_relievable_ = policy_.current();
    reshaped_at_ = 0;
  }
  return anew || reshapes;
}

/// Makes the newest launch, which is not yet queued, the one that runs all that is in flight.
void resident_kernel::take_over(launch_shape shape) {
  shape_ = shape;
  reshaped_at_ = 0;
  takes_over_ = true;
}

void resident_kernel::publish(packed_batch& packed, std::shared_ptr<batch_state> state, u64 order, bool doomed,
                              std::unique_ptr<stream_mark> behind) {
  wake_if_due();  // so that launches keep their order
  const auto now = launch_policy::clock::now();
  const u64 sequence = ring_.next();
  const batch_header& header = packed.batch.header;
  bool needs_launch = choose_launch(packed, behind != nullptr, now);
  state->shape = shape_;
  packed.stamp(policy_.current());
  ring_.write(packed.batch);
  if (doomed) ring_.cancel(sequence, sequence + 1);
  ring_.publish(packed, std::move(state), order);
  if (!needs_launch) {
    full_fence();  // pairs with the one in relay::ready_to_park
    needs_launch = policy_.after_publishing(now, closed());
  }
  if (trace_ != nullptr) trace_->doorbell(static_cast<u32>(sequence), now);
  log_debug("batch ", sequence, ": ", header.count, " units");
  if (needs_launch) {
    due_ = true;
    stay_ = behind != nullptr ? idle_policy::brief : idle_policy::until_idle;
    behind_ = std::move(behind);
    standby_ = standby::none;
  }
  // The bound of units in device memory may be wrong, and the host will not hear of that.
  const bool may_outgrow = header.form == unit_form::raw && shape_ != shapes_.full();
  if (may_outgrow && standby_ == standby::none) standby_ = standby::due;
  if (!header.has(batch_flag::unfinished)) wake_if_due();
}

void resident_kernel::settle(const batch_state& batch, const workload& work) {
  const bool fits = shapes_.can_run(batch.shape, work);
  const bool alone = ring_.retired() >= batch.sequence && ring_.next() == batch.sequence + 1;
  const bool ended = ring_.retired() > batch.sequence || ring_.outcome_of(batch.sequence).has_value();
  const launch_shape shape = alone ? shapes_.follow(batch.shape, work) : shapes_.full();
  if (ended || (alone ? shape == batch.shape : fits)) return;
  policy_.relaunch(launch_policy::clock::now());
  take_over(shape);
  due_ = true;
  standby_ = standby::none;
  wake_if_due();
}

void resident_kernel::wake_if_due() {
  if (std::exchange(due_, false)) {
    const u32 previous = policy_.current() - 1;
    const bool takes_over = std::exchange(takes_over_, false);
    if (takes_over) {
      ring_.relieve(first_relievable_, previous);
    } else if (ring_.next() - ring_.retired() <= 1) {
      // No earlier batch is in flight. Withdraw the last order, before the launch numbers can come round to it.
      first_relievable_ = policy_.current();
      ring_.relieve(first_relievable_, previous);
    }
    wake(shape_, stay_, takes_over);
  }
  if (standby_ == standby::due) {
    standby_ = standby::queued;
    wake(shapes_.full(), idle_policy::brief, true);
  }
}

void resident_kernel::wake(launch_shape shape, idle_policy length, bool takes_over) {
  grid gpu = ring_.layout();
  shapes_.apply(shape, gpu);
  if (takes_over) gpu.takes_over = 1;
  gpu.launch = policy_.current();
  gpu.idle_ns = length == idle_policy::brief ? 0 : idle_ns_;
  const mapped_word<u64>* bell = gpu.host.bell->words;
  for (u32 index = 0; index < warp_size; ++index) gpu.first_bell[index] = static_cast<u32>(bell[index].load());
  gpu.first_stamp = static_cast<u32>(bell[doorbell::published].load() >> 32);
  log_debug("waking: launch ", gpu.launch, ", ", gpu.sizes.blocks, " blocks, an arena of ",
            shape.arena_pages * page_bytes, " bytes");
  launcher_.queue(gpu, std::move(behind_));
}

void resident_kernel::dismiss() {
  wake_if_due();
  policy_.dismiss();
  ring_.dismiss(policy_.current());
}

void resident_kernel::stop_lingering() {
  idle_ns_ = 0;
  policy_.limit_lease();
  // A launch that is due, or is queued later, does not linger anyway.
  ring_.dismiss(policy_.current());
}

}  // namespace warploom::detail
