// The loop for the commonest children of a `spawn_n`: those of one warp, which do not spawn in their turn.
//
// They differ only in their index, so between two there is next to nothing to load or to store.
#pragma once

#include <warploom/device/leader/units.cuh>

namespace warploom::detail {

/// Returns whether it has run any. If not, the next is for `run_units`. Collective, by a leader.
template <class Task>
WARPLOOM_FN bool run_children(const grid& gpu) {
  assignment& own = own_assignment();
  if (any_lane(own.job().kind != work_kind::children || own.job().has_hooks)) return false;
  using unit = typename Task::unit;
  const auto task = fetch_arguments<Task, 16>(own.job().task);
  const allowance room = own.room();
  const lineage from = lineage_of(warp_index());
  const range claimed{uniform(own.claimed().begin), uniform(own.claimed().end)};
  const auto need_of = [&](u32 child) {
    return resolve(gpu.limits, padded<Task>(task.needs(static_cast<unit>(child))), from.siblings);
  };
  const auto fits = [&](need each) { return each.warps == 1 && static_cast<i32>(each.bytes) <= room.slab_bytes; };

  need next = need_of(claimed.begin);
  const entry_header first = entry_header::of(from.root, next);
  if (any_lane(!fits(next)) || hoards(gpu, own, first)) return false;
  if (lane_index() == 0) {
    own_status().set_unit(first);
    show_unit(gpu, warp_index(), own.job().sequence, first);
  }

  const auto place = membership::on_direct_path<false>(warp_index(), 1);
  const auto started_at = static_cast<u32>(nanoseconds());
  u32 checked_at = started_at;
  u32 at = claimed.begin;
  for (;;) {
    converge_warp();
    call_body(gpu, task, static_cast<unit>(at), place, {room.slab_offset, next.bytes});
    converge_warp();
    WARPLOOM_EITHER(, cpu::forbid_access(shared_base() + room.slab_offset, next.bytes));
    if (++at == claimed.end) break;
    next = need_of(at);
    const auto now = static_cast<u32>(nanoseconds());
    if (!any_lane(status_of(place.leader).failed() | !fits(next) | (now - checked_at > gpu.slice_ns))) continue;
    if (any_lane(own_status().failed() | !fits(next)) || must_look_up<true>(gpu, own, now)) break;
    checked_at = now;
    if (lane_index() == 0) show_unit(gpu, warp_index(), own.job().sequence, own_status().unit());
  }

  on_first_lane([&] {
    advance(at - claimed.begin, {at, claimed.end});
    note_children(gpu, at - claimed.begin, static_cast<u32>(nanoseconds()) - started_at);
    if (own_status().failed()) own_state().paused = pause::after_unit;
    show_no_unit(gpu);
  });
  return true;
}

}  // namespace warploom::detail
