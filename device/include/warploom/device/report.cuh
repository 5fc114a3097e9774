// How finished, failed and dropped units are counted, and how the end of a batch reaches the host. All scalar.
#pragma once

#include <warploom/device/pools.cuh>

namespace warploom::detail {

/// Signals a batch's end to the host and to the relay. Its slot may be reused from then on.
WARPLOOM_FN void end_batch(const grid& g, u32 sequence, tally total) {
  if (total.troubled()) {
    const batch_slot& slot = g.slot(sequence);
    trouble_report& report = g.host.troubles[sequence & g.slot_mask];
    report.first_failure.store(slot.first_failure.load());
    report.failures_end.store(g.pool.counters->failures.load());
    report.failures.store(slot.failures.load());
    report.finished.store(total.finished());
    report.cancelled.store(slot.dropped.load());
  }
  const outcome result = outcome::of(sequence, total.troubled());
  release_fence<scope::system>();
  g.host.outcomes[sequence & g.slot_mask].store(result.bits);
  g.outcome_of(sequence).store(result.bits);
}

/// Takes `units` off a batch's count, `finished` of them submitted units that ran. Returns the count that is left.
WARPLOOM_FN tally count_off(batch_slot& slot, i32 units, u32 finished) {
  const u64 change = finished * tally::one_finished - static_cast<u64>(units);
  release_fence<scope::device>();
  const tally total{slot.count.add(change) + change};
  if (total.ended()) acquire_fence<scope::device>();
  return total;
}

WARPLOOM_FN void mark_dropped(batch_slot& slot) {
  slot.dropped.store(1);
  slot.count.set_bits(tally::trouble);
}

/// Reports what this warp owes. If that completes a join, its continuation goes on this warp's stack.
///
/// A warp may put this off while it stays with one join: the units that it has not reported keep the count above zero.
/// It must settle before it lets anyone else see work that it spawned.
template <bool Spawns>
WARPLOOM_FN void settle(const grid& g, seat& self) {
  i32 owed = self.owed;
  const u32 finished = self.finished;
  if (owed == 0 && finished == 0) return;
  self.owed = 0;
  self.finished = 0;

  if constexpr (Spawns) {
    for (u32 join = self.job.join; join != node::none; owed = 1) {
      node& joint = node_at(g, join);
      release_fence<scope::device>();
      if (joint.pending.subtract(static_cast<u32>(owed)) != static_cast<u32>(owed)) return;
      acquire_fence<scope::device>();
      const auto from = fetch<node::origin>(&joint.from);
      if (from.last_type != node::no_type) {
        push_item(g, self, {join, 0, 1, item::last});
        return;
      }
      free_node(g, join);
      join = from.parent;
    }
  }

  const tally total = self.job.alone ? tally{} : count_off(g.slot(self.job.sequence), owed, finished);
  if (!total.ended()) return;
  if (self.job.binning()) {
    self.ended = {self.job.source};
  } else {
    end_batch(g, self.job.sequence, total);
  }
}

/// Notes that `count` units have run, and what is left in hand.
WARPLOOM_FN void advance(seat& self, u32 count, range rest) {
  self.hand = rest;
  self.owed += static_cast<i32>(count);
  self.finished += self.job.kind <= work_kind::indices ? count : 0;
  self.has_run = self.has_run || count != 0;
}

WARPLOOM_FN void drop_range(const grid& g, seat& self) {
  mark_dropped(g.slot(self.job.sequence));
  self.job.alone = false;
  self.owed += static_cast<i32>(self.hand.end - self.hand.begin);
  self.hand.begin = self.hand.end;
}

/// Any thread of a unit may call this. The first code wins.
WARPLOOM_FN void flag_failure(seat& leader, int code) {
  leader.failure.compare_exchange(0, u64{1} << 32 | static_cast<u32>(code));
}

WARPLOOM_FN void log_failure(const grid& g, seat& self, u32 code) {
  batch_slot& slot = g.slot(self.job.sequence);
  const u64 position = g.pool.counters->failures.add(1);
  failure_entry& entry = g.pool.failure_log[position % failure_log_entries];
  entry.unit.store(u64{code} << 32 | self.unit.index());
  entry.batch.store(u64{g.id} << 32 | self.job.sequence);
  slot.first_failure.lower_to(position);
  if (slot.failures.add(1) == 0) slot.count.set_bits(tally::trouble);
  self.job.alone = false;
}

WARPLOOM_FN void trace_unit(const grid& g, const seat& self) {
  const u64 position = g.pool.counters->trace_events.add(1);
  if (position >= g.pool.trace_capacity) return;
  const u64 now = nanoseconds();
  const u32 length = static_cast<u32>(now) - self.started_at;
  const grant& own = own_grant();
  g.pool.trace[position] = {now - length,
                            length,
                            self.job.sequence,
                            self.unit.index(),
                            self.unit.bytes(),
                            static_cast<u16>(own.memory.first_page()),
                            static_cast<u16>(own.memory.pages()),
                            static_cast<u16>(block_index()),
                            static_cast<u8>(self.job.type),
                            static_cast<u8>(warp_index()),
                            static_cast<u8>(self.unit.warps()),
                            g.solo == 0};
}

/// Does what is owed for the single unit that has just ended, beyond counting it.
WARPLOOM_FN void attend_to_unit(const grid& g, seat& self) {
  if (const u64 failure = self.failure.exchange(0); failure != 0) log_failure(g, self, static_cast<u32>(failure));
  if (g.pool.trace_capacity != 0) trace_unit(g, self);
  if (self.job.spawned()) return;
  if (u8* marks = fetch<batch_header, 16>(&g.slot(self.job.sequence).batch.header).marks; marks != nullptr) {
    release_fence<scope::system>();  // pairs with the acquire in batch::unit_ready
    WARPLOOM_EITHER(*static_cast<volatile u8*>(marks + self.unit.index()) = 1,
                    __atomic_store_n(marks + self.unit.index(), u8{1}, __ATOMIC_RELEASE));
  }
}

/// Stops the kernel, after telling the host why. Any number of threads may call this at once.
[[noreturn]] WARPLOOM_FN void stop_with_fault(const grid& g, const seat& leader, fault_kind kind, u64 taken) {
  if (g.control->faulting.compare_exchange(0, 1) == 0) {
    grid_report& report = *g.host.report;
    report.fault_unit = leader.unit.index();
    report.fault_declared = leader.unit.bytes();
    report.fault_taken = taken;
    release_fence<scope::system>();
    report.fault.store(static_cast<u32>(kind));
    release_fence<scope::system>();
    g.control->faulting.store(2);
  }
  while (g.control->faulting.load() != 2) nap(1000);
  trap();
}

}  // namespace warploom::detail
