// A channel: the memory of one grid, and the host's end of its ring.
#pragma once

#include <atomic>

#include "pack/packing.hpp"
#include "ring/verdict.hpp"

namespace warploom::detail {

class channel;

/// The ring of a captured launch. With one slot, every replay finds the same record.
inline constexpr u32 graph_slots = 1;

/// What the handles of one batch share.
struct batch_state {
  void describe(channel& ring, const packed_batch& packed) {
    const batch_header& header = packed.batch.header;
    home = &ring;
    count = packed.bundles ? packed.bundles->count : header.count;
    shift = packed.bundles ? packed.bundles->shift : 0;
    spawns = !header.has(batch_flag::self_contained);
    has_edges = header.form == unit_form::graph;
    counts_on_device = header.counts_on_device();
  }

  /// Gives each of the batch's `units` a mark, and returns the first. A bundle counts as one.
  u8* track_units(memory_cache& cache, u32 units) {
    marks = cache.take_zeroed(memory_kind::mapped, units);
    return reinterpret_cast<u8*>(marks.data());
  }

  /// Returns how many came before. Thread-safe.
  u32 count_miss() { return misses.fetch_add(1, std::memory_order_relaxed); }

  channel* home = nullptr;
  u64 sequence = 0;
  u64 order = 0;  ///< among all the batches of the engine
  u32 count = 0;  ///< or its bound
  u32 shift = 0;  ///< what the device counts and names is a bundle of 2^`shift` units
  bool spawns = false;
  bool has_edges = false;
  bool counts_on_device = false;
  bool by_pieces = false;      ///< under `launch`
  launch_shape shape{};        ///< of the launch that it was published for
  u32 early_stamp = 0;         ///< with high priority: the first launch that can run it
  memory_block marks;          ///< with `track_units`
  std::atomic<u32> misses{0};  ///< calls to `unit_ready` that found the unit unfinished

  /// Set, under the engine's mutex, before the batch's slot is reused. Its release publishes the next two.
  std::atomic<bool> retired{false};
  std::optional<verdict> trouble;
  u32 counted = 0;  ///< with `counts_on_device`

  /// For a launch captured in a graph, which has no single end: its own channel, and `home` points there.
  std::shared_ptr<channel> captured;
};

/// The engine's mutex guards a channel, except where a member says otherwise.
class channel {
 public:
  /// `like` has everything but this channel's own memory, and may have a ready queue to share. `slots` is a power of
  /// two.
  channel(platform& device, memory_cache& cache, const grid& like, u32 slots, u32 origin);

  const grid& layout() const { return grid_; }
  u64 next() const { return next_; }
  u64 retired() const { return retired_; }

  /// Without the bound on memory, a ring of large batches would pin gigabytes.
  bool full() const { return next_ - retired_ == occupants_.size() || held_bytes_ > (std::size_t{512} << 20); }

  /// Staging and scratch memory that batches in flight hold.
  std::size_t held_bytes() const { return held_bytes_; }

  /// The batch that has been in flight longest, or null.
  const batch_state* oldest() const { return next_ != retired_ ? occupant_of(retired_).state.get() : nullptr; }

  /// Writes the next record, without publishing it.
  void write(const record& batch);

  /// Publishes the record just written, and holds on to its state and memory until it is retired.
  void publish(packed_batch& packed, std::shared_ptr<batch_state> state, u64 order);

  /// Frees the slots of the batches that have ended, oldest first.
  void retire();

  /// Whether to `retire` before the next batch. Reading outcomes that the device has just written misses the cache, so
  /// with many in flight they are read in runs.
  bool retiring_is_due() const {
    constexpr u64 run = 16;
    return next_ - retired_ < run || next_ % run == 0 || full();
  }

  /// Reads the verdict of a batch that has ended, unless that is done.
  void collect(batch_state& batch);

  /// The batch's outcome, if its slot shows one. Needs no lock.
  std::optional<outcome> outcome_of(u64 sequence) const;
  u32 progress_of(u64 sequence) const;
  u32 count_of(u64 sequence) const { return grid_.host.troubles[sequence & grid_.slot_mask].count.load(); }

  /// Whether some batch has not ended, and the launch for the oldest such has started.
  bool is_at_work() const;

  /// Gives the relay an `inquiry`, or withdraws the last.
  void inquire(u32 what);
  /// One thread at a time may ask, and then call the next two without the lock.
  void ask_for_activities();
  bool is_answered() const { return grid_.host.report->answered.load() == inquiries_; }
  /// From the relay's answer, or else from a copy, which may have to wait.
  std::vector<running_unit> running_in(const batch_state& batch) const;

  void cancel(u64 first, u64 end);
  /// For a launch by pieces, whose first units do not wait to hear from the host. Call it without the lock.
  void cancel_on_device(u64 sequence) const;

  /// Sets the first launch that may run a batch of high priority: one that is in flight, or else the next.
  void set_early_stamp(u64 sequence, u32 launch);
  /// Has the relay look for such batches, up to the newest, among the records for later launches.
  void announce_early_stamps();

  /// Ends the batches that are still being staged. `exit` can leave one so, by skipping its `stager`'s destructor.
  void abandon_unfinished();
  /// Tells the launches up to this one to park as soon as they have nothing to do.
  void dismiss(u32 launch);
  u32 dismissed() const { return dismissed_; }
  /// Tells these launches to leave their batches to a later one.
  void relieve(u32 first, u32 last);

  /// Gives back the device memory. Nothing may run here afterwards.
  void close();

 private:
  struct occupant {
    std::shared_ptr<batch_state> state;
    memory_block staging;
    memory_block scratch;
    memory_block narrow_units;

    std::size_t held_bytes() const { return staging.size() + scratch.size() + narrow_units.size(); }
  };

  const occupant& occupant_of(u64 sequence) const { return occupants_[sequence & grid_.slot_mask]; }
  std::size_t most_activities() const { return std::size_t{2} * grid_.limits.resident_warps(); }  // in a dense launch
  u32 write_express(const record& batch);
  void ring_cancel_epoch();
  void start_counters_at(u32 origin);

  platform& device_;
  grid grid_;
  memory_block mapped_;
  memory_block on_device_;
  memory_block ready_queue_;
  std::vector<occupant> occupants_;
  u64 next_;
  u64 retired_;
  std::size_t held_bytes_ = 0;
  u32 express_stamp_;
  u32 cancel_epoch_;
  u32 early_until_;
  u32 dismissed_;
  u32 relieved_;
  u32 inquiries_ = 0;
};

}  // namespace warploom::detail
