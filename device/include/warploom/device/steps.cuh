// A warp's state machine between units. Lane 0 runs it, until it comes to something that takes the whole warp.
#pragma once

#include <warploom/device/claims.cuh>
#include <warploom/device/scout.cuh>

namespace warploom::detail {

enum class step : u8 {
  undecided,
  run,         ///< lead the range in hand
  assist,      ///< join a leader for one unit
  scout,       ///< until there is mail
  look,        ///< scout once
  relay,       ///< until there is mail
  refit,       ///< shrink or move the slab
  share,       ///< give spawned work to hungry blocks
  next_stage,  ///< open what follows the binning stage that this warp ended
  stop,
};

struct alignas(4) order {
  step action;
  u8 leader;
  u8 rank;
};

/// A leader reports its progress at least this many slices apart.
inline constexpr u32 slices_a_report = 32;

/// Waits until there is mail or a role to take. Returns an order, or `step::undecided` and mail that brings a grant.
WARPLOOM_FN order wait_idle(seat& self, mail& message) {
  constexpr u32 nap_ns = 100;
  block_state& state = block();
  const u32 warp = warp_index();
  if (has_bit(state.relay_warp.load(), warp)) {
    // The relay gets a turn between any two units that it assists.
    self.has_run = !self.has_run;
    if (self.has_run) return {step::relay};
  }
  while ((message = {state.mailboxes[warp].load()}).bits == mail::none) {
    if (state.stopping.load() != 0) return {step::stop};
    if (try_to_scout()) return {step::scout};
    nap(nap_ns);
  }
  state.mailboxes[warp].store(mail::none);
  acquire_fence<scope::block>();
  if (message.kind() != mail::assist) return {};
  return {step::assist, static_cast<u8>(message.leader()), static_cast<u8>(message.rank())};
}

/// Deals with whatever stopped the last range.
WARPLOOM_FN step resume(const grid& g, seat& self) {
  const pause reason = self.paused;
  self.paused = reason == pause::refit ? pause::refitted : pause::none;
  if (reason == pause::refit) return step::refit;
  if (reason == pause::refitted) {
    self.paused = reason;  // for `admit` to see, so that the unit now starts
    return step::run;
  }
  if (reason == pause::misfit)
    request_grant(self, shape::of(slab_pages(g.sizes, self.unit.bytes()), self.unit.warps()));
  if (reason == pause::refused) {
    self.started_at = static_cast<u32>(nanoseconds());
    flag_failure(self, demand_too_large_code);
    advance(self, 1);
  }
  if (reason == pause::refused || reason == pause::attend) attend_to_unit(g, self);
  return step::undecided;
}

/// A warp can stay with spawned work for a long time, so between units it makes way for whoever is waiting.
WARPLOOM_FN step make_way(const grid& g, seat& self) {
  const u32 moods = self.has_run ? block().moods.load() : 0;
  const bool put_aside = (moods & mood::urgent) != 0 &&
                         (fetch<u8>(&g.slot(self.job.sequence).batch.header.flags) & batch_flag::urgent) == 0;
  if (put_aside && shared_queue_has_room(g)) {
    settle<true>(g, self);
    push_item(g, self, item_in_hand(self, self.begin, self.end));
    self.begin = self.end;
    self.job.kind = work_kind::entries;  // its node, if any, goes with the item
    const u32 first = reserve_shared(g, self.stack_size);
    for (u32 at = first; self.stack_size != 0; ++at) write_shared(g, at, pop_item(g, self));
    release_grant(self);
    return step::undecided;
  }
  const bool spare = self.stack_size != 0 || self.end - self.begin > 1;
  if (spare && block().sharing.load() != 0 && block().sharing.exchange(0) != 0 && shared_queue_has_room(g)) {
    settle<true>(g, self);
    return step::share;
  }
  if ((moods & mood::reserved) == 0) return step::run;
  request_grant(self, shape::of(own_grant().memory.pages(), self.team_size));
  return step::undecided;
}

/// Decides about the range in hand.
template <bool Spawns>
WARPLOOM_FN step before_running(const grid& g, seat& self) {
  if (self.job.kind == work_kind::count || self.job.kind == work_kind::scatter) return step::run;
  if (!self.fresh && g.slot(self.job.sequence).cancelled.load() != 0) {
    drop_range(g, self);
    return step::undecided;
  }
  if constexpr (Spawns) return make_way(g, self);
  return step::run;
}

/// With nothing in hand: finds the next range on the stack or in the queue, or else reports and lets go of the grant.
template <bool Spawns>
WARPLOOM_FN bool find_more(const grid& g, seat& self, u32 now, item& next, bool& claimed) {
  if constexpr (Spawns) {
    if (self.job.kind == work_kind::last) {
      free_node(g, self.job.source);
      self.job.kind = work_kind::children;  // freed once only
    }
    if (self.job.join != node::none) settle<true>(g, self);
    if (self.stack_size != 0) {
      next = pop_item(g, self);
      return true;
    }
  }
  claimed = claim_more(g, self, now, next);
  if (!claimed) {
    settle<Spawns>(g, self);
    release_grant(self);
  }
  return claimed;
}

template <bool Spawns>
WARPLOOM_FN order next_order(const grid& g) {
  seat& self = own_seat();
  if (self.paused != pause::none) {
    if (const step action = resume(g, self); action != step::undecided) return {action};
  }
  for (;;) {
    if (self.ended.bits != 0) return {step::next_stage};
    item next{};
    bool claimed = false;
    if (!self.leading) {
      mail message{};
      if (const order idle = wait_idle(self, message); idle.action != step::undecided) return idle;
      if (!accept_grant(g, self, message, static_cast<u32>(nanoseconds()), next)) continue;
      claimed = message.kind() != mail::popped;
    } else {
      const auto now = static_cast<u32>(nanoseconds());
      if (self.has_run && !self.job.alone) {
        if (now - block().looked_at.load() > g.slice_ns && try_to_scout()) return {step::look};
        if (now - self.reported_at > slices_a_report * g.slice_ns) {
          self.reported_at = now;
          settle<Spawns>(g, self);
        }
      }
      if (self.begin != self.end) {
        if (const step action = before_running<Spawns>(g, self); action != step::undecided) return {action};
        continue;
      }
      if (!find_more<Spawns>(g, self, now, next, claimed)) continue;
      if (claimed && !self.job.spawned() && next.source == self.job.source) {
        // The common case: more of the same.
        self.begin = next.begin;
        self.end = next.end;
        self.fresh = true;
        if (!Spawns && self.ended.bits == 0) return {step::run};
        continue;
      }
    }
    adopt<Spawns>(g, self, next);
    self.fresh = claimed;
    if (!Spawns && claimed && self.ended.bits == 0) return {step::run};
  }
}

/// Shrinks the slab to the unit in hand if its queue is sorted, and moves it. Collective.
WARPLOOM_FN void refit(const grid& g) {
  const seat& self = own_seat();
  const u32 held = own_grant().memory.pages();
  const u32 pages = self.job.sorted ? slab_pages(g.sizes, self.unit.bytes()) : held;
  // Tell blocks that have no holder in this queue how little the rest of it needs.
  if (lane_index() == 0 && pages < held && self.queue != no_queue) {
    g.slot(self.job.sequence).queues[self.queue].most.lower_to(shape::of(pages, self.team_size).bits);
  }
  refit_slab(g.sizes, pages);
}

}  // namespace warploom::detail
