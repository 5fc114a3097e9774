// What a leader does when a unit of a graph has ended: it counts down each successor, keeps the most urgent of those
// that become ready in its block, and queues the rest. All collective.
#pragma once

#include <warploom/device/graph/queue.cuh>
#include <warploom/device/graph/standby.cuh>

namespace warploom::detail {

/// A unit that has ended, while its leader passes that on.
class ended_unit {
 public:
  /// `started_at` is the low half of the clock.
  WARPLOOM_FN ended_unit(const grid& gpu, const graph_work& graph, summons told, u32 started_at)
      : gpu_{gpu}, graph_{graph}, told_{told}, started_at_{started_at}, held_{told.span} {}

  /// `next` is this lane's of the first `links`. Afterwards the unit's warps are free, summoned or dismissed. It calls
  /// `meanwhile` once, after the fence, which would have to wait for any write.
  template <class Meanwhile>
  WARPLOOM_FN void pass_on(range links, link next, Meanwhile meanwhile) {
    for (bool is_first = true;; is_first = false, next = graph_.link_of_lane(links)) {
      const u32 waits = count_down(next);
      if (is_first) meanwhile();
      links.begin += smaller(links.size(), u32{warp_size});
      const candidates successors{gpu_, next};
      // The way through the queue takes about as long as a short unit. So after one of those the block keeps all the
      // successors that half of it holds. Otherwise it keeps one, and the rest spread over the GPU.
      const bool keeps_all = any_lane(static_cast<u32>(nanoseconds()) - started_at_ < gpu_.slice_ns);
      if (waits == 1 && !next.is_sole()) acquire_fence<scope::device>();  // acquires [edge]
      if (waits == 1 && may_keep_) graph_.prefetch_entry(next);
      u32 ready = ballot(waits == 1);

      if (ready != 0 && may_keep_) {
        ready &= ~keep(successors, keeps_all ? ready : ready & (0 - ready), links.empty() ? ready : 0);
        if (held_ == 0) return;
      }
      if (ready != 0) queue_units(graph_, ready, next, links.empty());
      if (links.empty()) return leave(ready == 0);
    }
  }

 private:
  WARPLOOM_FN u32 own_warp() const { return told_.span & (0 - told_.span); }

  /// Returns how many predecessors this lane's successor was still waiting for, or zero if there is none.
  WARPLOOM_FN u32 count_down(link next) const {
    const bool counts = next.bits != 0 && !next.is_sole();
    u32 waits = next.is_sole() ? 1 : 0;
    if (!any_lane(counts)) return waits;
    release_fence<scope::device>();
    if (counts) waits = graph_.of.state().waits()[next.unit()].count_down();  // publishes [edge], reads [edge]
    return waits;
  }

  /// Starts some successors of `lanes`, and returns theirs. If those are the `last` that become ready, they take over
  /// this unit's place among the live, and it holds no warp any more.
  WARPLOOM_FN u32 keep(const candidates& successors, u32 lanes, u32 last) {
    may_keep_ = false;
    const u32 busy = last != 0 && is_power_of_two(last) ? 0 : own_warp();  // it may have more to queue
    for (;;) {
      const standby seen = standby::read();
      const allotment made = successors.allot((seen.free | held_) & ~busy, lanes, false);
      if (seen.tag.bits != graph_.of.tag.bits) return 0;
      const bool is_done = last != 0 && made.lanes == last;
      const u32 still_held = is_done ? 0 : own_warp();
      const u32 free = (seen.free | held_) & ~made.warps & ~still_held;
      if (made.warps != held_ && !seen.replace({free, seen.tag})) continue;
      held_ = still_held;
      const u32 added = is_done ? made.lanes & (made.lanes - 1) : made.lanes;
      if (added != 0 && lane_index() == 0) add_live_units(graph_, count_bits(added));
      summon(made.own);
      return made.lanes;
    }
  }

  /// This warp is the last to be free, since a unit would have to wait for it.
  WARPLOOM_FN void leave(bool is_live) const {
    const u32 last = is_live && !told_.has(summons::borrows_relay) ? own_warp() : held_;
    if (last != held_) give_back(held_ & ~last);
    if (is_live) on_first_lane([&] { end_live_units(gpu_, graph_, 1); });
    give_back(last);
  }

  WARPLOOM_FN void give_back(u32 warps) const {
    told_.has(summons::borrows_relay) ? dismiss_warps(warps) : give_back_warps(graph_.of.tag, warps);
  }

  const grid& gpu_;
  const graph_work& graph_;
  summons told_;
  u32 started_at_;
  u32 held_;  // warps
  bool may_keep_ = !told_.has(summons::borrows_relay);
};

}  // namespace warploom::detail
