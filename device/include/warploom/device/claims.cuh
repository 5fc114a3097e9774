// How a leader comes by its next range of units. All scalar.
#pragma once

#include <warploom/device/report.cuh>

namespace warploom::detail {

WARPLOOM_FN work describe_stage(const grid& g, stage_tag tag) {
  const batch_slot& slot = g.slot(tag.batch());
  const auto header = fetch<batch_header, 16>(&slot.batch.header);
  work job{};
  job.task = slot.batch.payload;
  job.source = tag.bits;
  job.sequence = fetch<u32>(&slot.sequence);
  job.join = node::none;
  job.type = header.type;
  if (tag.step() != stage::run) {
    job.kind = tag.step() == stage::count ? work_kind::count : work_kind::scatter;
    return job;
  }
  job.kind = header.form == unit_form::indices ? work_kind::indices : work_kind::entries;
  job.common = entry_header::of(0, header.most);
  job.units = header.form == unit_form::inlined  ? job.task + header.task_bytes
              : header.form == unit_form::binned ? header.units + queue_table_bytes
              : header.form >= unit_form::staged ? binning_scratch{header.scratch}.entries()
                                                 : header.units;
  job.alone = header.count == 1;
  job.sorted = (header.flags & batch_flag::sorted) != 0;
  job.careful = header.marks != nullptr;
  return job;
}

WARPLOOM_FN work describe_node(const grid& g, item ready) {
  node& spawned = node_at(g, ready.source);
  const auto from = fetch<node::origin>(&spawned.from);
  const bool children = ready.kind == item::children;
  work job{};
  job.task = children ? child_task_of(spawned) : last_task_of(g, spawned);
  job.units = last_unit_of(g, spawned);
  job.common = entry_header::of(from.root, {children ? from.children : g.sizes.resident_warps(), 0, 1});
  job.source = ready.source;
  job.sequence = from.sequence;
  job.join = children ? ready.source : from.parent;
  job.kind = children ? work_kind::children : work_kind::last;
  job.type = children ? from.child_type : from.last_type;
  return job;
}

/// Takes an item in hand.
template <bool Spawns>
WARPLOOM_FN void adopt(const grid& g, seat& self, item ready) {
  work job = Spawns && ready.kind != item::batch ? describe_node(g, ready) : describe_stage(g, {ready.source});
  job.careful = job.careful || g.pool.trace_capacity != 0;
  if (job.sequence != self.job.sequence || job.join != self.job.join) settle<Spawns>(g, self);
  self.job = job;
  self.begin = ready.begin;
  self.end = ready.end;
  self.fresh = false;
}

/// Works out the range that a claim of `run` units has won.
WARPLOOM_FN item won_by(const grid& g, seat& self, ticket claim, u32 run) {
  const u32 queue = self.queue;
  u32 end = self.queue_end;
  if (claim.tag().bits != own_grant().tag.bits) {
    // The counter has passed to a later stage or batch. The units are ours all the same, but claim no more from it.
    acquire_fence<scope::device>();
    end = g.slot(claim.tag().batch()).queues[queue].end.load();
    self.queue = no_queue;
  }
  const u32 count = smaller(claim.left(), run);
  self.left = claim.left() - count;
  return {claim.tag().bits, end - claim.left(), (end - self.left) & low_bits(30), item::batch};
}

/// How many units to claim at once. Runs grow while a claim's latency is much of their time, and shrink toward the end
/// of the queue so that no warp is left with a long one.
WARPLOOM_FN u32 next_run(const grid& g, u32 run, u32 elapsed_ns, u32 left) {
  constexpr u32 longest_run = 128;
  if (elapsed_ns < g.slice_ns / 2) run *= 2;
  if (elapsed_ns > g.slice_ns) run /= 2;
  return run <= 1 ? 1 : larger(smaller(smaller(run, longest_run), left / (2 * g.sizes.resident_warps())), 1U);
}

/// Claims more from the leader's queue, unless it has run dry or the scout wants the grant back.
WARPLOOM_FN bool claim_more(const grid& g, seat& self, u32 now, item& won) {
  if (self.queue == no_queue || self.left == 0 || has_bit(block().recall.load(), warp_index())) return false;
  const u32 run = next_run(g, self.run, now - self.claimed_at, self.left);
  self.run = static_cast<u8>(run);
  self.claimed_at = now;
  const ticket claim{g.slot(own_grant().tag.batch()).queues[self.queue].counter.subtract(run)};
  if (claim.left() == 0) return false;
  won = won_by(g, self, claim, run);
  return true;
}

/// Takes up the grant that came with `message`. Returns whether it brought work, as all but a served request do.
WARPLOOM_FN bool accept_grant(const grid& g, seat& self, mail message, u32 now, item& won) {
  const grant& own = own_grant();
  measure_slab(g.sizes, self, own.memory);
  self.team_size = static_cast<u8>(count_bits(own.team.load()));
  self.queue = own.queue;
  self.run = 1;
  self.claimed_at = now;
  self.reported_at = now;
  self.leading = true;
  self.has_run = false;
  if (message.kind() == mail::claimed) won = won_by(g, self, {self.delivery}, 1);
  if (message.kind() == mail::popped) won = read_shared(g, static_cast<u32>(self.delivery));
  if (message.kind() == mail::handed) won = {static_cast<u32>(self.delivery), 0, 1, item::batch};
  return message.kind() != mail::served;
}

}  // namespace warploom::detail
