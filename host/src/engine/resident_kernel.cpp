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
                                 const grid& like, const shape_policy& shapes, const options& settings,
                                 const tuning& knobs)
    : launcher_{launches},
      trace_{trace},
      ring_{device, cache, like, knobs.ring_slots, knobs.counter_origin},
      policy_{knobs.counter_origin, lease_policy_for(device.facts(), like)},
      idle_ns_{like.idle_ns},
      adapts_{settings.idle_timeout.adapts()},
      deals_{!knobs.never_deal},
      shapes_{shapes},
      shape_{shapes.full()},
      in_flight_{knobs.counter_origin, shape_},
      first_relievable_{knobs.counter_origin} {}

void resident_kernel::note_arrival(bool behind, launch_policy::clock::time_point now) {
  using enum stay_policy::arrival;
  const u32 last_closed = closed();
  const bool found_idle = ring_.oldest() == nullptr && policy_.is_awake(last_closed);
  stay_policy_.note(behind                               ? stream_busy
                    : policy_.has_timed_out(last_closed) ? timed_out
                    : found_idle                         ? awake
                                                         : other,
                    now);
}

/// Whether a batch is to run in an earlier launch than its own, if it finds one still at work.
bool resident_kernel::may_pass(const packed_batch& packed) const {
  return packed.batch.header.has(batch_flag::high_priority) && ring_.oldest() != nullptr && policy_.shares_launches();
}

bool resident_kernel::suits_every_launch(const packed_batch& packed) const {
  const batch_header& header = packed.batch.header;
  const bool is_guess = header.form == unit_form::raw || header.has(batch_flag::unfinished);
  return is_guess ? shapes_.has_full_arena(in_flight_.weakest) : shapes_.can_run(in_flight_.weakest, packed.work);
}

/// Sets the shape for a batch, and returns whether it needs a launch of its own.
bool resident_kernel::choose_launch(const packed_batch& packed, const terms& asked,
                                    launch_policy::clock::time_point now) {
  const bool behind = asked.behind != nullptr;
  const batch_header& header = packed.batch.header;
  const workload& work = packed.work;
  const bool alone = ring_.oldest() == nullptr;
  const bool anew = policy_.before_publishing(
      {.now = now, .closed = closed(), .stream_busy = behind, .sequence = ring_.next(), .retired = ring_.retired()});

  // A launch starts when the last has drained. A batch that may overlap must not wait for that, so it keeps the shape
  // if it can, and otherwise all that is in flight moves to a launch that can run anything.
  const bool fits = shapes_.can_run(shape_, work);
  const bool overlaps = !header.has(batch_flag::ordered) && !alone && !behind;
  const bool passes = may_pass(packed) && (anew || ring_.retired() < launched_at_);
  if (overlaps && (passes ? !suits_every_launch(packed) : !fits || ring_.retired() < reshaped_at_)) {
    if (!anew) policy_.relaunch(now);
    take_over(shapes_.full());
    return true;
  }

  launch_shape shape = shape_;
  const bool follows_staging = asked.holds_stream && ring_.retired() < unfinished_until_;
  if (follows_staging) {
    shape = shapes_.full();  // or it might move with that batch, to a launch that comes after the stream's wait
  } else if (header.has(batch_flag::unfinished)) {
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
  in_flight_ = {policy_.current(), shape};
}

/// Queues a launch that takes over all that is in flight.
void resident_kernel::relieve_now(launch_shape shape) {
  policy_.relaunch(launch_policy::clock::now());
  take_over(shape);
  launched_at_ = ring_.next();
  due_ = true;
  standby_ = standby::none;
  wake_if_due();
}

/// A stream that waits for a batch blocks its hardware queue, which a later launch may share. So the batch stays with
/// the launches that are queued, and those leave for the stream's kernels as soon as they can.
void resident_kernel::keep_from_moving() {
  dismiss();
  first_relievable_ = policy_.current() + 1;
  reshaped_at_ = 0;
}

void resident_kernel::deal_if_short(packed_batch& packed) const {
  const batch_header& header = packed.batch.header;
  const grid& gpu = ring_.layout();
  // One unit has its short cuts, and high priority must not queue for a block.
  const bool in_line = header.count > 1 && header.after_count == 0 && !header.has(batch_flag::high_priority);
  if (!deals_ || !in_line || shape_.dense || !packed.suits_pieces(gpu)) return;
  const bool ordered = header.has(batch_flag::ordered);
  const auto in_flight = static_cast<u32>(ring_.next() - ring_.retired());
  const u32 crowd = ordered ? 0 : in_flight;
  // Beyond two turns crews balance better, which pays for their slower start only in a batch that stands alone.
  const u32 most_turns = ordered && in_flight == 0 ? 2 : 5;
  const u32 blocks = smaller(gpu.limits.blocks - 1, piece_cell::most_pieces);
  packed.set_deal(choose_deal(packed.units_by_width(), {blocks, gpu.limits.block_warps, most_turns, crowd}));
}

void resident_kernel::publish(packed_batch& packed, std::shared_ptr<batch_state> state, u64 order, terms asked) {
  wake_if_due();  // so that launches keep their order
  const auto now = launch_policy::clock::now();
  const u64 sequence = ring_.next();
  const batch_header& header = packed.batch.header;
  const bool behind = asked.behind != nullptr;
  if (adapts_) note_arrival(behind, now);
  if (ring_.retired() >= launched_at_) in_flight_ = {policy_.current(), shape_};
  if (behind && may_pass(packed) && !suits_every_launch(packed)) relieve_now(shapes_.full());
  bool needs_launch = choose_launch(packed, asked, now);
  in_flight_.weakest = in_flight_.weakest.meet(shape_);
  const bool passes = may_pass(packed) && suits_every_launch(packed) && in_flight_.first != policy_.current();
  state->shape = shape_;
  state->early_stamp = passes ? in_flight_.first : policy_.current();
  if (header.has(batch_flag::high_priority)) {
    ring_.set_early_stamp(sequence, behind ? policy_.current() : state->early_stamp);
  }
  packed.stamp(policy_.current());
  deal_if_short(packed);
  ring_.write(packed.batch);
  if (asked.doomed) ring_.cancel(sequence, sequence + 1);
  ring_.publish(packed, std::move(state), order);
  if (passes) {
    ring_.announce_early_stamps();
    // One that runs the newest batch early meets no record that would make it leave.
    if (ring_.dismissed() != policy_.current()) ring_.dismiss(policy_.current() - 1);
  }
  if (!needs_launch) {
    full_fence();  // pairs with the one in relay::ready_to_park
    needs_launch = policy_.after_publishing(now, closed());
  }
  if (trace_ != nullptr) trace_->doorbell(static_cast<u32>(sequence), now);
  log_debug("batch ", sequence, ": ", header.count, " units");
  if (needs_launch) {
    due_ = true;
    launched_at_ = sequence;
    stay_ = behind ? idle_policy::brief : idle_policy::until_idle;
    behind_ = std::move(asked.behind);
    standby_ = standby::none;
  }
  // The bound of units in device memory may be wrong, and the host will not hear of that.
  const bool may_outgrow = header.form == unit_form::raw && !shapes_.has_full_arena(shape_);
  if (may_outgrow && standby_ == standby::none) standby_ = standby::due;
  if (header.has(batch_flag::unfinished)) {
    unfinished_until_ = ring_.next();
    return;
  }
  wake_if_due();
  if (asked.holds_stream) keep_from_moving();
}

void resident_kernel::let_pass(const batch_state& batch) {
  if (batch.sequence >= ring_.retired()) ring_.set_early_stamp(batch.sequence, batch.early_stamp);
}

void resident_kernel::settle(const batch_state& batch, const workload& work) {
  const bool fits = shapes_.can_run(batch.shape, work);
  const bool alone = ring_.retired() >= batch.sequence && ring_.next() == batch.sequence + 1;
  const bool ended = ring_.retired() > batch.sequence || ring_.outcome_of(batch.sequence).has_value();
  const launch_shape shape = alone ? shapes_.follow(batch.shape, work) : shapes_.full();
  if (!ended && (alone ? shape != batch.shape : !fits)) relieve_now(shape);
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
  const u64 short_stay_ns = gpu.slice_ns * 3 / 2;
  gpu.idle_ns = length == idle_policy::brief ? 0 : stay_policy_.lingers() ? idle_ns_ : smaller(idle_ns_, short_stay_ns);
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
  if (ring_.dismissed() != policy_.current()) ring_.dismiss(policy_.current());
}

void resident_kernel::stop_lingering() {
  idle_ns_ = 0;
  policy_.limit_lease();
  // A launch that is due, or is queued later, does not linger anyway.
  ring_.dismiss(policy_.current());
}

}  // namespace warploom::detail
