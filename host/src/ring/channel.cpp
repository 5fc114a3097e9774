#include "ring/channel.hpp"

#include <algorithm>

#include "ring/pools.hpp"

namespace warploom::detail {
namespace {

std::vector<running_unit> list_running(const auto& warps, u64 now, const batch_state& batch) {
  std::vector<running_unit> running;
  for (const auto& warp : warps) {
    const u64 started = warp.started.load();
    const u64 unit = warp.unit.load();
    if (started == 0 || unit >> 32 != static_cast<u32>(batch.sequence)) continue;
    const std::chrono::nanoseconds elapsed{larger(now, started) - started};
    const u32 first = static_cast<u32>(unit) << batch.shift;
    const u32 end = smaller(first + bit(batch.shift), batch.count);
    for (u32 each = first; each < end; ++each) running.push_back({each, elapsed});
  }
  std::ranges::stable_sort(running, std::greater{}, &running_unit::elapsed);
  return running;
}

}  // namespace

channel::channel(platform& device, memory_cache& cache, const grid& like, u32 slots, u32 origin)
    : device_{device},
      grid_{like},
      occupants_(slots),
      next_{origin},
      retired_{origin},
      express_stamp_{origin},
      cancel_epoch_{origin},
      early_until_{origin},
      dismissed_{origin},
      relieved_{origin} {
  grid_.slot_mask = slots - 1;
  mapped_ = carve(cache, memory_kind::mapped, [&, &host = grid_.host](carver& array) {
    array(host.bell, 1);
    array(host.ring, slots);
    array(host.cancelled, slots);
    array(host.early_stamps, slots);
    array(host.first_relieved, 1);
    array(host.inquiry, 1);
    array(host.activities, slots != graph_slots ? most_activities() : 0);  // a captured launch is never asked
    array(host.outcomes, slots);
    array(host.troubles, slots);
    array(host.progress, slots);
    array(host.report, 1);
  });
  on_device_ = carve(cache, memory_kind::device, [&](carver& array) {
    array(grid_.control, 1);
    array(grid_.slots, slots);
    array(grid_.outcomes, grid_.solo != 0 ? 2 * slots : 0);
    array(grid_.activities, most_activities());
    array(grid_.piece_cells, grid_.solo == 0 ? piece_cell::count : 0);
  });
  if (grid_.solo == 0) {
    grid_.outcomes = device.waitable_words();
    device.zero(grid_.outcomes, waitable_count * sizeof(outcome));
  }
  if (grid_.ready == nullptr) ready_queue_ = allocate_ready_queue(cache, grid_);
  if (origin != 0) start_counters_at(origin);
}

void channel::start_counters_at(u32 origin) {
  grid_.host.bell->words[doorbell::published].store(origin);
  ring_cancel_epoch();
  // A stream that waits for an outcome compares with the one before it.
  std::vector<outcome> earlier(2 * occupants_.size());
  for (u32 sequence = origin - static_cast<u32>(earlier.size()); sequence != origin; ++sequence) {
    earlier[sequence % earlier.size()] = outcome::of(sequence, false);
  }
  device_.copy(grid_.outcomes, earlier.data(), earlier.size() * sizeof(outcome));
  dismiss(origin);
  grid_.host.report->started.store(origin);
  grid_.host.report->closed.store(origin);
  grid_control control{};
  control.relay.next_sequence.value = control.relay.cancel_epoch.value = origin;
  control.signals.polled[grid_signals::tickets].value = control.signals.polled[grid_signals::dealt].value = origin;
  device_.copy(grid_.control, &control, sizeof control);
  const ready_ends ends{.head = {origin}, .tail = {origin}};
  device_.copy(grid_.ready, &ends, sizeof ends);
  std::vector<ready_cell> cells(std::size_t{grid_.ready_mask} + 1);
  for (u32 step = 0; step < cells.size(); ++step) {
    cells[(origin + step) & grid_.ready_mask].turn.value = (origin + step) & ~grid_.ready_mask;
  }
  device_.copy(grid_.ready_cells, cells.data(), cells.size() * sizeof(ready_cell));
}

void channel::write(const record& batch) {
  const std::size_t slot = next_ & grid_.slot_mask;
  std::memcpy(grid_.host.ring + slot, &batch, offsetof(record, payload) + batch.header.payload_bytes);
  if (grid_.host.cancelled[slot].load() != 0) grid_.host.cancelled[slot].store(0);
}

u32 channel::write_express(const record& batch) {
  if (++express_stamp_ == 0) ++express_stamp_;
  const u64 stamp = u64{express_stamp_} << 32;
  mapped_word<u64>* words = grid_.host.bell->words;
  const std::byte* bytes = reinterpret_cast<const std::byte*>(&batch) + offsetof(record, header);
  for (u32 index = warp_size; index-- > doorbell::express_record;) {
    u32 data = 0;
    std::memcpy(&data, bytes + (index - doorbell::express_record) * sizeof data, sizeof data);
    words[index].store(stamp | data);
  }
  words[doorbell::express_epoch].store(stamp | cancel_epoch_);
  return express_stamp_;
}

void channel::publish(packed_batch& packed, std::shared_ptr<batch_state> state, u64 order) {
  const batch_header& header = packed.batch.header;
  const bool express = next_ == retired_ && header.count != 0 && header.after_count == 0 &&
                       !header.counts_on_device() && header.payload_bytes <= doorbell::express_payload_bytes &&
                       grid_.host.cancelled[next_ & grid_.slot_mask].load() == 0;
  const u64 stamp = express ? write_express(packed.batch) : 0;
  const u64 sequence = next_++;
  grid_.host.bell->words[doorbell::published].store(stamp << 32 | static_cast<u32>(next_));

  // The device's read of the last lap took these lines out of this core's cache.
  const record* ahead = grid_.host.ring + ((next_ + 1) & grid_.slot_mask);
  __builtin_prefetch(ahead, 1);
  __builtin_prefetch(ahead->payload, 1);

  state->describe(*this, packed);
  state->sequence = sequence;
  state->order = order;
  occupant& entering = occupants_[sequence & grid_.slot_mask];
  entering = {std::move(state), std::move(packed.staging), std::move(packed.scratch), std::move(packed.narrow_units)};
  held_bytes_ += entering.held_bytes();
}

std::optional<outcome> channel::outcome_of(u64 sequence) const {
  const outcome result{grid_.host.outcomes[sequence & grid_.slot_mask].load()};
  return result.ends(static_cast<u32>(sequence)) ? std::optional{result} : std::nullopt;
}

void channel::collect(batch_state& batch) {
  if (batch.retired.load(std::memory_order_relaxed)) return;
  const std::optional<outcome> result = outcome_of(batch.sequence);
  if (!result) return;
  if (result->troubled())
    batch.trouble = read_verdict(grid_, static_cast<u32>(batch.sequence), batch.count, batch.shift);
  if (batch.counts_on_device) batch.counted = count_of(batch.sequence);
  batch.retired.store(true, std::memory_order_release);
}

void channel::retire() {
  for (; retired_ != next_ && outcome_of(retired_); ++retired_) {
    occupant& leaving = occupants_[retired_ & grid_.slot_mask];
    if (leaving.state.use_count() > 1) collect(*leaving.state);  // otherwise nobody can ask
    held_bytes_ -= leaving.held_bytes();
    leaving = {};
  }
}

u32 channel::progress_of(u64 sequence) const {
  const u64 word = grid_.host.progress[sequence & grid_.slot_mask].load();
  return word >> 32 == static_cast<u32>(sequence) ? static_cast<u32>(word) : 0;
}

bool channel::is_at_work() const {
  u64 oldest = retired_;
  while (oldest != next_ && outcome_of(oldest)) ++oldest;
  if (oldest == next_) return false;
  return !precedes(grid_.host.report->started.load(), grid_.host.ring[oldest & grid_.slot_mask].header.launch);
}

void channel::inquire(u32 what) {
  grid_.host.inquiry->store(what);
  if (what == inquiry::none) return;
  ++cancel_epoch_;
  ring_cancel_epoch();
}

void channel::ring_cancel_epoch() {
  grid_.host.bell->words[doorbell::cancel_epoch].store(u64{early_until_} << 32 | cancel_epoch_);
}

void channel::set_early_stamp(u64 sequence, u32 launch) {
  grid_.host.early_stamps[sequence & grid_.slot_mask].store(launch);
}

void channel::announce_early_stamps() {
  early_until_ = static_cast<u32>(next_);
  ring_cancel_epoch();
}

void channel::ask_for_activities() {
  for (shown_activity& warp : std::span{grid_.host.activities, most_activities()}) warp.started.store(0);
  inquiries_ = inquiries_ % (inquiry::halt - 1) + 1;
  inquire(inquiries_);
}

std::vector<running_unit> channel::running_in(const batch_state& batch) const {
  if (is_answered()) {
    return list_running(std::span{grid_.host.activities, most_activities()}, grid_.host.report->answered_at.load(),
                        batch);
  }
  std::vector<activity> warps(most_activities());
  device_.snapshot(warps.data(), grid_.activities, warps.size() * sizeof(activity));
  device_word<u64> now{};
  device_.snapshot(&now, &grid_.control->relay.heartbeat, sizeof now);
  return list_running(warps, now.value, batch);
}

void channel::cancel(u64 first, u64 end) {
  for (u64 sequence = first; sequence != end; ++sequence) {
    grid_.host.cancelled[sequence & grid_.slot_mask].store(cancel_mark(static_cast<u32>(sequence)));
  }
  ++cancel_epoch_;
  ring_cancel_epoch();
}

void channel::cancel_on_device(u64 sequence) const {
  device_.store(grid_.slot(static_cast<u32>(sequence)).cancelled, cancel_mark(static_cast<u32>(sequence)));
}

void channel::dismiss(u32 launch) {
  dismissed_ = launch;
  grid_.host.bell->words[doorbell::dismissed].store(u64{relieved_} << 32 | dismissed_);
}

void channel::relieve(u32 first, u32 last) {
  grid_.host.first_relieved->store(first);
  relieved_ = last;
  dismiss(dismissed_);
}

void channel::abandon_unfinished() {
  for (u64 sequence = retired_; sequence != next_; ++sequence) {
    if ((grid_.host.ring[sequence & grid_.slot_mask].header.flags & batch_flag::unfinished) == 0) continue;
    mapped_word<u64>& fed = staging_area<std::byte>{occupant_of(sequence).staging.data()}.fed();
    if (!feed{fed.load()}.ended()) fed.store(feed::abandoned().bits);
  }
}

void channel::close() {
  for (occupant& each : occupants_) each = {};
  retired_ = next_;
  on_device_ = {};
  ready_queue_ = {};
}

}  // namespace warploom::detail
