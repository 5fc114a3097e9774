// What a crew's warp does when its loop has returned: fetching a spare share, looking up, moving on, and leaving.
// Collective, unless a function says otherwise.
#pragma once

#include <warploom/device/batch/phases.cuh>
#include <warploom/device/batch/signals.cuh>
#include <warploom/device/leader/direct.cuh>
#include <warploom/device/leader/idle.cuh>

namespace warploom::detail {

/// Takes the crew's next share of a queue, with one atomic. Scalar.
WARPLOOM_FN portion claim_share(const grid& gpu, crew& team, u32 queue) {
  const u32 width = team.width(queue);
  const crew_pacing pacing = team.pacing().after_share(gpu.slice_ns, static_cast<u32>(nanoseconds()));
  const u32 units = pacing.share(width);
  batch_slot& slot = gpu.slot(team.job().sequence);
  const auto counter = queue_counter::of_crews(slot, queue);
  const queue_reading claim = counter.claim(units);
  const u32 end = counter.bounds().end;
  const u32 narrower = queue_counter::of_crews(slot, crew_queues - 1).bounds().end - end;
  const u64 left = u64{claim.after(units).left} * width + narrower;
  if (claim.left != 0) team.set_pacing(pacing.after_claim(units * width, left, gpu.sizes.blocks));
  const bool more = claim.left > units;
  return {claim.won(units, end), more, more || team.has_queues_after(queue), pacing.lead(width)};
}

/// For the warp that has drawn a low mark. Fetches the share that the crew will need next, of this queue or else of a
/// narrower one, and returns it. Scalar.
WARPLOOM_FN range fetch_spare(const grid& gpu, crew& team, u32 queue) {
  do {
    share& claims = team.share_of(queue);
    const portion won = claims.is_last() || team.closed() ? portion{} : claim_share(gpu, team, queue);
    if (!won.units.empty()) {
      claims.offer(won);
      return won.units;
    }
    claims.finish();
    queue = team.next_wet_queue(queue + 1);
  } while (queue != crew_queues && team.share_of(queue).draw_mark());
  return {};
}

/// Drops all that a crew has taken and not started. Scalar.
WARPLOOM_FN void drop_shares(const grid& gpu, crew& team) {
  team.close();
  u32 dropped = 0;
  for (u32 queue = team.next_wet_queue(0); queue != crew_queues; queue = team.next_wet_queue(queue + 1)) {
    for (u32 at = 0; (at = team.claim(queue)) != share::dry;) {
      if (at == share::runs_low) team.share_of(queue).finish();
      if (at < share::dry) ++dropped;
    }
  }
  if (dropped == 0) return;
  team.note_dropped(dropped);
  mark_dropped(gpu.slot(team.job().sequence));
}

/// Whether a scout could find anything to do, in a block that is busy with a crew of the batch `own`. A look
/// takes several times as long as this, and a whole group waits for it.
WARPLOOM_FN bool look_may_help(const grid& gpu, phase_tag own, u32 now) {
  const phase_tag posted{gpu.control->relay.board[lane_index()].load()};
  const bool other_batch = posted.bits != 0 && posted.batch() != own.batch();
  return any_lane(signal_calls(gpu) | other_batch | report_is_due(gpu.slice_ns, now, block_signals().looked_at()));
}

/// Looks up from the units. Returns whether this warp has become the scout, for one look. It has then mailed itself its
/// place in the crew, since the scout needs every register.
WARPLOOM_FN bool check_on_crew(const grid& gpu, crew& team, order back) {
  const auto now = static_cast<u32>(nanoseconds());
  if (lane_index() == 0) team.note_check(now);
  const bool cancelled = gpu.slot(team.job().sequence).cancelled.load() != 0;
  const bool looks = look_may_help(gpu, own_grant().tag, now);
  return on_first_lane([&] {
    if (cancelled) drop_shares(gpu, team);
    if (!looks || !block_signals().try_to_scout()) return false;
    block_mail().send(warp_index(), mail::to_crew(back.warp, back.place));
    return true;
  });
}

WARPLOOM_FN void after_crew_unit(const grid& gpu, const crew& team) {
  on_first_lane([&] {
    const slab part = own_grant().memory;
    const slab memory = slab::of(part.first_page(), part.pages() * own_status().unit().warps());
    after_unit(gpu, {team.job().sequence, memory, team.job().type, true});
  });
}

/// The last to leave reports for the whole crew, and opens the next phase if that ends one of the device's sort.
WARPLOOM_FN void leave_crew(const grid& gpu, u32 keeper) {
  const phase_tag ended = on_first_lane([&]() -> phase_tag {
    const phase_tag tag = own_grant().tag;
    const u32 sequence = crew_of(keeper).job().sequence;
    block_arena().release();
    const crew_report counts = crew_of(keeper).let_go(keeper);
    if (counts.units == 0) return {};
    const u32 finished = tag.runs_units() ? counts.finished : 0;
    const batch_counter total = count_off(gpu.slot(sequence), static_cast<i32>(counts.units), finished);
    if (total.ended() && tag.runs_units()) end_batch(gpu, sequence, total);
    return total.ended() && !tag.runs_units() ? tag : phase_tag{};
  });
  if (lane_index() == 0) show_no_unit(gpu);
  if (ended.bits != 0) open_next_phase(gpu, ended);
}

/// Deals with why a loop has returned, and says what comes next. That is `step::undecided` once the warp has left.
WARPLOOM_FN order tend_crew(const grid& gpu, order now, u32 stop) {
  crew& team = crew_of(now.warp);
  if (stop >= crew_stop::move_on) {
    now.place = static_cast<u8>(stop - crew_stop::move_on);
    if (now.place != crew_queues) return now;
    leave_crew(gpu, now.warp);
    return {};
  }
  if (stop == share::runs_low) {
    const range won = on_first_lane([&] { return fetch_spare(gpu, team, now.place); });
    if (team.job().kind == work_kind::entries) prefetch_entries(team.job().units, team.job().entry_bytes, won);
    return now;
  }
  if (any_lane(needs_hooks(team, warp_index()))) after_crew_unit(gpu, team);
  return any_lane(needs_check(gpu, team)) && check_on_crew(gpu, team, now) ? order{step::scout} : now;
}

}  // namespace warploom::detail
