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
  job.careful = job.careful || (g.pool.trace_capacity | g.sizes.guard) != 0;
  self.job = job;
  self.hand = {ready.begin, ready.end};
}

WARPLOOM_FN item as_item(stage_tag tag, range units) {
  return {tag.bits, units.begin, units.end & low_bits(30), item::batch};
}

/// The units that a claim of `run` has won from a queue that ends at `end`.
WARPLOOM_FN range won_by(ticket claim, u32 run, u32 end) {
  return {end - claim.left(), end - claim.left() + smaller(claim.left(), run)};
}

/// The counter had passed to a later stage or batch when this warp claimed from it. The units are its own all the same.
WARPLOOM_FN item take_stray_claim(const grid& g, seat& self) {
  acquire_fence<scope::device>();
  const ticket claim{self.delivery};
  const auto bounds = same_bits<queue_bounds>(g.slot(claim.tag().batch()).queues[own_grant().queue].bounds.load());
  self.claims.left = 0;
  return as_item(claim.tag(), won_by(claim, self.claims.run, bounds.end));
}

/// How many units to claim at once. Runs grow while a claim's latency is much of their time, and shrink toward the end
/// of the queue so that no warp is left with a long one.
WARPLOOM_FN u32 next_run(const grid& g, u32 run, u32 elapsed_ns, u32 left) {
  constexpr u32 longest_run = 128;
  if (elapsed_ns < g.slice_ns / 2) run *= 2;
  if (elapsed_ns > g.slice_ns) run /= 2;
  return run <= 1 ? 1 : larger(smaller(smaller(run, longest_run), left / (2 * g.sizes.resident_warps())), 1U);
}

/// Claims more from the leader's queue. Comes back empty if that has run dry, or the scout wants the grant back.
WARPLOOM_FN range claim_more(const grid& g, seat& self, u32 now) {
  const grant& own = own_grant();
  const stage_tag tag = own.tag;
  device_word<u64>& counter = g.slot(tag.batch()).queues[own.queue % queue_count].counter;
  const claim_state last = self.claims;
  const u32 run = next_run(g, last.run, now - last.claimed_at, last.left);
  // A batch ends with a failed claim from every warp, all on one counter. Spare it those that are sure to fail.
  const u32 queue_name = tag.bits * queue_count + own.queue;
  const bool wanted =
      (last.left != 0) & (block().dry.load() != queue_name) & !has_bit(block().recall.load(), warp_index());
  const ticket claim{wanted ? counter.subtract(run) : 0};
  if (wanted && claim.left() <= run) block().dry.store(queue_name);
  const bool strayed = claim.left() != 0 && claim.tag().bits != tag.bits;
  self.claims = {claim.left() - smaller(claim.left(), run), run, now, last.reported_at};
  if (!strayed) return won_by(claim, run, self.queue_end);
  self.delivery = claim.bits;
  self.paused = pause::strayed;
  return {};
}

/// Takes up the grant that came with `message`. Returns whether it brought an item.
WARPLOOM_FN bool accept_grant(const grid& g, seat& self, mail message, item& won) {
  const grant& own = own_grant();
  const slab memory = own.memory;
  const ticket claim{self.delivery};
  const bool claimed = message.kind() == mail::claimed;
  const auto now = static_cast<u32>(nanoseconds());
  self.slab_offset = arena_offset + memory.first_page() * page_bytes + g.sizes.guard;
  self.slab_bytes = smaller<i32>(memory.pages() * page_bytes - 2 * g.sizes.guard, g.sizes.max_shared_bytes);
  self.team_size = count_bits(own.team.load());
  self.claims = {claimed ? claim.left() - 1 : 0, 1, now, now};
  self.leading = true;
  self.has_run = false;
  if (claimed) {
    won = as_item(claim.tag(), won_by(claim, 1, self.queue_end));
    if (claim.tag().bits != own.tag.bits) won = take_stray_claim(g, self);
  } else if (message.kind() == mail::handed) {
    won = as_item({static_cast<u32>(self.delivery)}, {0, 1});
    self.chain = static_cast<u8>(self.delivery >> 32);
  } else if (message.kind() == mail::popped) {
    won = read_shared(g, static_cast<u32>(self.delivery));
  }
  return message.kind() != mail::served;
}

/// Whether a leader has run so long that it should report, or look around for a block that has no scout.
template <bool Spawns>
struct overdue {
  bool look;
  bool report;

  WARPLOOM_FN overdue(const grid& g, const seat& self, u32 now)
      // The scout's clock reading may be a little later than `now`.
      : look{now + g.slice_ns - block().looked_at.load() > (Spawns ? 2 : 5) * g.slice_ns},
        report{now - self.claims.reported_at > 32 * g.slice_ns} {}
};

}  // namespace warploom::detail
