// The relay: the one warp of the grid that polls the host. It alone decides when batches start and when the grid parks,
// so none of that needs a lock.
#pragma once

#include <warploom/device/batch/signals.cuh>
#include <warploom/device/relay/backlog.cuh>
#include <warploom/device/relay/dealer.cuh>
#include <warploom/device/relay/dispatch.cuh>
#include <warploom/device/relay/inquiries.cuh>
#include <warploom/device/relay/intake.cuh>

namespace warploom::detail {

/// Which warp of its block the relay is. A constant saves each of its turns the slow read of the thread's index.
inline constexpr u32 relay_warp = 0;

/// Keeps one word of `grid::first_bell`. Scalar.
WARPLOOM_FN void keep_first_bell(u32 index, u32 word) { relay_memory().first_bell[index] = word; }

/// Gives this block the relay, taking over from the last launch. Scalar.
WARPLOOM_FN void appoint_relay(const grid& gpu, u32 next_sequence, u32 cancel_epoch, bool backlog) {
  relay_state& state = relay_memory().saved;
  state.retired = state.next = next_sequence;
  state.published = state.next + (gpu.solo != 0 ? 1 : 0);
  state.cancel_epoch = cancel_epoch;
  state.primed = gpu.solo == 0 && !backlog && relay_memory().first_bell[doorbell::published] == state.next + 1;
  relay_memory().inherits = backlog;
  relay_memory().early_until = next_sequence;
  relay_memory().dealer = {next_sequence, next_sequence, next_sequence, next_sequence - 1};
  state.busy_at = nanoseconds();
  block_arena().set_relay_mask(bit(relay_warp));
  block_arena().require_lock();
}

/// Without `Places`, every batch is for crews. Without `Deals`, none is dealt. Without `Graphs`, none has edges. All
/// members are collective.
template <bool Places, bool Spawns, bool Deals, bool Graphs>
class relay {
 public:
  WARPLOOM_FN explicit relay(const grid& gpu) : gpu_{gpu}, state_{relay_memory().saved} {}

  /// Relays until the grid parks, or a full-width unit needs this warp.
  WARPLOOM_FN void serve() {
    const bool borrows = Spawns && gpu_.solo != 0;
    on_first_lane([&] {
      gpu_.host.report->started.store(gpu_.launch);
      if (borrows && behind()) borrow_ready_queue(gpu_);
    });
    if (relay_memory().inherits) inherit();
    bool parked = false;
    do {
      parked = turn(shuffle(nanoseconds(), 0));
      keep_spinning();
    } while (!parked && !any_lane(block_mail().has_mail(relay_warp)));
    if (parked && state_.relieved != 0) leave_backlog(gpu_, state_);
    on_first_lane([&] {
      relay_memory().saved = state_;
      if (!parked) return;
      gpu_.control->relay.next_sequence.store(state_.next);
      gpu_.control->relay.cancel_epoch.store(state_.cancel_epoch);
      if (borrows) return_ready_queue(gpu_);
      stop_all_blocks(gpu_);
      block_arena().clear_relay_mask();
    });
    if (parked && state_.relieved != 0) outlast_units();
  }

 private:
  /// Answers inquiries while the blocks end what they have claimed, unless a unit needs this warp. It uses none of
  /// `state_`: keeping that alive makes the dense worker spill more, and each `launch` a microsecond slower.
  WARPLOOM_FN void outlast_units() const {
    u32 polled_at = 0;
    for (; any_lane(blocks_remain(gpu_)) && !any_lane(block_mail().has_mail(relay_warp)); keep_spinning()) {
      const u32 now = shuffle(static_cast<u32>(nanoseconds()), 0);
      if (now - polled_at <= 8 * gpu_.slice_ns) continue;
      polled_at = now;
      answer_inquiry(gpu_);
    }
  }

  WARPLOOM_FN bool behind() const { return state_.next != state_.published && !state_.fenced_off; }

  WARPLOOM_FN void inherit() {
    take_backlog(gpu_, state_);
    on_first_lane([] { relay_memory().inherits = false; });
    // A batch may have become ready just as the last launch left.
    state_.restarts = 1;
  }

  WARPLOOM_FN u64 read_doorbell() const {
    if (state_.primed) return u64{gpu_.first_stamp} << 32 | relay_memory().first_bell[lane_index()];
    return gpu_.host.bell->words[lane_index()].load();  // reads [record], reads [cancellation], reads [relief]
  }

  /// Whether this launch is among those that the host has told to leave their batches, of which `last` is the newest.
  WARPLOOM_FN bool is_relieved(u32 last) const {
    if (precedes(last, gpu_.launch) || gpu_.solo != 0) return false;
    acquire_fence<scope::system>();  // acquires [relief]
    return any_lane(!precedes(gpu_.launch, gpu_.host.first_relieved->load()));
  }

  /// Returns whether the grid should stop.
  WARPLOOM_FN bool turn(u64 now) {
    forward_feeds(gpu_);
    // A trip to the host takes a microsecond, and holds up any system fence on this SM. While the next batch could not
    // start anyway, make one only now and then.
    const bool running = state_.retired != state_.next && state_.in_order;
    const bool occupied = running || behind() || any_lane(relay_memory().waiting[lane_index()].load() != 0);
    const bool polls = !occupied || static_cast<u32>(now) - state_.polled_at > gpu_.slice_ns;
    if (polls && poll(now)) return false;
    // Warps that bin a batch cannot leave before its feed has ended.
    if (state_.relieved != 0 && !any_lane(relay_memory().feeding.load() != 0)) return true;

    bool changed = (state_.retired != state_.next && retire(gpu_, state_)) || state_.restarts != 0;
    state_.restarts = 0;
    if (behind() && take_records(gpu_, state_) != 0) changed = true;
    if (Deals && state_.may_deal) {
      const bool held = state_.holds;
      state_.holds = deal_batches(gpu_, state_, static_cast<u32>(now));
      changed = changed || (held && !state_.holds);
    }
    u32 stretches = (changed ? bit((state_.retired & gpu_.slot_mask) / warp_size) : 0) | next_overlapping();
    for (; stretches != 0; stretches &= stretches - 1) start_ready<Places, Graphs>(gpu_, state_, lowest_bit(stretches));
    empty_cancelled_queues(gpu_, state_);

    // The next launch takes the records from the fence on anew, and skips those that have ended.
    if (state_.at_fence && !any_lane(relay_memory().posted[lane_index()] != 0)) {
      state_.next = state_.retired;
      return true;
    }
    if (changed || state_.retired != state_.next) {
      state_.busy_at = now;
      if (static_cast<u32>(now) - state_.reported_at > 8 * gpu_.slice_ns) report_progress(now);
      return false;
    }
    return !behind() && ready_to_park(now, polls);
  }

  /// Returns whether it started a batch, which ends the turn.
  WARPLOOM_FN bool poll(u64 now) {
    state_.polled_at = static_cast<u32>(now);
    const u64 bell = read_doorbell();
    const bool fresh = !state_.primed;
    state_.primed = false;
    const u32 published = shuffle(static_cast<u32>(bell), doorbell::published);
    if (gpu_.solo == 0 && published != state_.published) {
      acquire_fence<scope::system>();  // acquires [record]
      state_.published = published;
      if (take_express(gpu_, state_, bell)) {
        start_express(express_header(bell), now);
        return state_.restarts == 0;
      }
    }
    if (state_.fenced_off && fresh) note_early_batches(shuffle(static_cast<u32>(bell >> 32), doorbell::cancel_epoch));
    state_.dismissed = !precedes(shuffle(static_cast<u32>(bell), doorbell::dismissed), gpu_.launch);
    if (fresh && is_relieved(shuffle(static_cast<u32>(bell >> 32), doorbell::dismissed))) state_.relieved = 1;
    const u32 epoch = shuffle(static_cast<u32>(bell), doorbell::cancel_epoch);
    if (epoch != state_.cancel_epoch) {
      acquire_fence<scope::system>();  // acquires [cancellation]
      state_.cancel_epoch = epoch;
      take_cancellations(gpu_, state_);
      const bool posted = relay_memory().posted[lane_index()] != 0;
      state_.cancelling = ballot(posted && gpu_.slot(posted_sequence(state_)).cancelled.load() != 0);
      answer_inquiry(gpu_);
    }
    return false;
  }

  WARPLOOM_FN void note_early_batches(u32 end) {
    if (!is_ahead(end, state_.next)) return;
    state_.fenced_off = false;
    on_first_lane([&] { relay_memory().early_until = end; });
  }

  /// All earlier batches have ended, so there is nothing to wait for.
  WARPLOOM_FN void start_express(const batch_header& header, u64 now) {
    ++state_.next;
    state_.busy_at = now;
    state_.in_order = header.has(batch_flag::ordered);
    if (Deals && header.pieces != 0) {
      state_.restarts = state_.may_deal = 1;
      return on_first_lane([&] {
        mark_waiting(gpu_, state_.retired, header.has(batch_flag::ordered));
        relay_memory().dealer.wanted_until = state_.next;
      });
    }
    if (Places && is_single(header)) {
      start_singles(gpu_, bit(0), 0, state_.retired, header);
    } else {
      post_batch<Graphs>(gpu_, state_.retired, header);
    }
  }

  /// A bit for the next 32 slots that hold batches which need not wait their turn, or zero.
  WARPLOOM_FN u32 next_overlapping() {
    const u32 stretches = ballot(relay_memory().overlapping[lane_index()].load() != 0);
    if (stretches == 0) return 0;
    const u32 ahead = stretches & ~low_bits(state_.rover + 1);
    state_.rover = lowest_bit(ahead != 0 ? ahead : stretches);
    return bit(state_.rover);
  }

  WARPLOOM_FN void report_progress(u64 now) {
    state_.reported_at = static_cast<u32>(now);
    if (lane_index() == 0) gpu_.control->relay.heartbeat.store(now);
    if (any_lane(posted_is_outgrown(gpu_))) state_.relieved = 1;
    if (relay_memory().posted[lane_index()] != 0) forward_progress(posted_sequence(state_));
    const u32 in_turn = state_.retired + lane_index();
    if (Deals && is_ahead(relay_memory().dealer.next, in_turn)) forward_progress(in_turn);
  }

  /// Scalar.
  WARPLOOM_FN void forward_progress(u32 sequence) const {
    show_progress(gpu_, sequence, {gpu_.slot(sequence).count.load()});
  }

  /// The device's half of the parking handshake: say "closed", fence, and read the ring once more. The host publishes,
  /// fences, and reads "closed". So either this launch sees the record, or the host sees that it must queue another.
  WARPLOOM_FN bool ready_to_park(u64 now, bool polled) {
    if (gpu_.solo != 0 || state_.fenced_off) return true;
    if (state_.closed) return polled;
    if (!state_.dismissed && now - state_.busy_at < gpu_.idle_ns) return false;
    state_.closed = true;
    on_first_lane([&] {
      gpu_.host.report->closed.store(gpu_.launch);  // announces [closed]
      full_fence();
    });
    return false;
  }

  const grid& gpu_;
  relay_state state_;
};

}  // namespace warploom::detail
