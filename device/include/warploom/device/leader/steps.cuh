// A warp's state machine between units. Lane 0 runs it, until it comes to something that takes the whole warp.
#pragma once

#include <warploom/device/block/prefetch.cuh>
#include <warploom/device/leader/hooks.cuh>
#include <warploom/device/leader/idle.cuh>
#include <warploom/device/policy/widths.hpp>
#include <warploom/device/spawn/lending.cuh>
#include <warploom/device/spawn/sharing.cuh>

namespace warploom::detail {

/// Deals with a unit that did not fit, or that calls for more than counting now that it has run.
WARPLOOM_FN void resume(const grid& gpu) {
  leader_state& self = own_state();
  if (self.paused == pause::misfit) {
    const entry_header unit = own_status().unit();
    wait_for_grant(footprint::of(slab_pages(gpu.sizes, unit.bytes()), unit.warps()));
  } else {
    if (self.paused == pause::refused) {
      const range claimed = own_assignment().claimed();
      own_start_time() = static_cast<u32>(nanoseconds());
      own_status().fail(demand_too_large_code);
      advance(1, {claimed.begin + 1, claimed.end});
    }
    if (own_status().failed()) own_assignment().use_counter();
    const work& job = own_assignment().job();
    after_unit(gpu, {job.sequence, own_grant().memory, job.type, job.submitted()});
  }
  self.paused = pause::none;
}

/// A warp can stay with spawned work for a long time, so between units it makes way for whoever is waiting.
WARPLOOM_FN step make_way(const grid& gpu) {
  const assignment& own = own_assignment();
  const work& job = own.job();
  const u32 signals = own.has_run() ? block_signals().signals() : 0;
  if (signals == 0 && should_lend(gpu)) {
    report_through_joins(gpu);
    return step::lend;
  }
  const bool spare = own_stack().size() != 0 || own.claimed().size() > 1;
  bool put_aside = (signals & scout_signal::high_priority) != 0 && job.spawned();
  bool share = spare && block_signals().answer_sharing();
  const u8* flags = &gpu.slot(job.sequence).batch.header.flags;
  if ((put_aside || share) && (fetch<u8>(flags) & batch_flag::high_priority) != 0) {
    // High-priority work must not queue up behind what was put aside for it.
    put_aside = false;
    share = share && job.spawned() && ready_items(gpu) <= 0;
  }
  if ((put_aside || share) && ready_queue_has_room(gpu)) {
    report_through_joins(gpu);
    if (!put_aside) return step::share;
    give_all_away(gpu);
    stop_leading();
    return step::undecided;
  }
  if ((signals & scout_signal::reserved) == 0) return step::run;
  const footprint held = footprint::of(own_grant().memory.pages(), own.room().group_warps);
  const auto now = static_cast<u32>(nanoseconds());
  if (!turn_is_over(gpu.slice_ns, held, scout_signal::awaited(signals), own.claims().claimed_at, now)) return step::run;
  wait_for_grant(held);
  return step::undecided;
}

/// Decides about the units that are claimed.
template <bool Spawns>
WARPLOOM_FN step before_running(const grid& gpu) {
  // Not loaded any sooner: a continuation must see the cancellation that has dropped its children.
  if (gpu.slot(own_assignment().job().sequence).cancelled.load() != 0) {
    drop_claimed(gpu);
    return step::undecided;
  }
  if constexpr (Spawns) return make_way(gpu);
  return step::run;
}

enum class find : u8 { nothing, claim, other };

/// With nothing claimed: finds the next item on the stack or in the queue.
template <bool Spawns>
WARPLOOM_FN find find_more(const grid& gpu, item& next) {
  if constexpr (Spawns) {
    if (pop_spawned(gpu, next)) return find::other;
  }
  if (own_assignment().claims().may_claim) {
    const range won = claim_more(gpu, static_cast<u32>(nanoseconds()));
    next = item::of(item::batch, own_grant().tag.bits, won);
    if (!won.empty()) return find::claim;
  }
  if (own_state().paused != pause::stale_claim) return find::nothing;
  report<Spawns>(gpu);
  own_state().paused = pause::none;
  next = stale_units(gpu);
  return find::other;
}

/// With nothing left to find: reports, and then takes the next batch of its chain or lets go. Returns whether it has
/// a unit to run at once.
template <bool Spawns>
WARPLOOM_FN bool conclude(const grid& gpu) {
  assignment& own = own_assignment();
  const bool chained = own.chained();
  const phase_tag next = phase_tag::of(own.job().sequence + 1, phase::placed, false);
  u32 cancelled = 0;
  if (chained) {
    // These loads are under way during the report's fence.
    prefetch_record(gpu.slot(next.batch()));
    cancelled = gpu.slot(next.batch()).cancelled.load();
  }
  report<Spawns>(gpu);
  if (!chained) {
    stop_leading();
    return false;
  }
  own.shorten_chain();
  adopt<false>(gpu, item::of(item::batch, next.bits, {0, 1}));
  return cancelled == 0;
}

/// `exhausted` is a short cut for a leader that is known to have nothing left to find. A leader looks up only once,
/// straight after it `ran` units, so it gets on even if that takes longer than the time until the next look is due.
template <bool Spawns, bool Graphs>
WARPLOOM_FN order next_order(const grid& gpu, bool ran, bool exhausted) {
  const leader_state& self = own_state();
  assignment& own = own_assignment();
  if (!exhausted && self.paused != pause::none && self.paused != pause::stale_claim) resume(gpu);
  for (;;) {
    if (exhausted && conclude<Spawns>(gpu)) return {step::run};
    exhausted = false;
    if (!self.leading) {
      if (const order idle = wait_to_lead<Spawns, Graphs>(gpu); idle.action != step::undecided) return idle;
    }
    const bool has_units = !own.claimed().empty();
    if (ran && own.has_run() && (has_units || own.claims().may_claim)) {
      ran = false;
      const auto now = static_cast<u32>(nanoseconds());
      const overdue<Spawns> late{gpu, own, now};
      if (late.report) {
        own.note_report(now);
        report<Spawns>(gpu);
      }
      if (late.look && block_signals().try_to_scout()) return {step::scout};
      if (late.report) continue;
    }
    if (has_units) {
      if (const step action = before_running<Spawns>(gpu); action != step::undecided) return {action};
      continue;
    }
    item next{};
    const find found = find_more<Spawns>(gpu, next);
    exhausted = found == find::nothing;
    if (!exhausted) adopt<Spawns>(gpu, next);
    if (found == find::claim) return {step::run};
  }
}

}  // namespace warploom::detail
