// Starting a crew: claiming its first shares, and waking its warps.
//
// One warp takes some 5 ns an instruction, and every batch waits for this. So what can be is done while the claim is on
// its way. Lane i stands for warp i, or for queue i. All collective.
#pragma once

#include <warploom/device/batch/queue_counter.cuh>
#include <warploom/device/batch/slot.cuh>
#include <warploom/device/block/crew.cuh>
#include <warploom/device/block/mailboxes.cuh>
#include <warploom/device/block/prefetch.cuh>
#include <warploom/device/scout/state.cuh>

namespace warploom::detail {

/// Whether only the relay's warp could complete a group of this width in this block.
WARPLOOM_FN bool needs_relay(const geometry& sizes, u32 width) {
  return block_arena().relay_mask() != 0 && 2 * width > sizes.block_warps;
}

/// A phase, as a crew must know it.
struct crew_phase {
  phase_tag tag;
  u32 sequence;
  batch_header header;
  queue_bounds bounds;  ///< of this lane's queue, or of the last

  WARPLOOM_FN static crew_phase read(const grid& gpu, phase_tag tag) {
    const batch_slot& slot = gpu.slot(tag.batch());
    const queue_bounds bounds = queue_counter::of(gpu, tag, lane_index()).bounds();
    return {tag, fetch<u32>(&slot.sequence), header_of(slot), bounds};
  }

  /// For a warp that holds none of the phase yet, so that the slot may be rewritten meanwhile. The header is used only
  /// if its claim then wins from this phase. C++ does not allow even that, so the CPU back end reads it after the
  /// claim.
  WARPLOOM_FN static crew_phase preview(const grid& gpu, phase_tag tag) {
    return WARPLOOM_EITHER(read(gpu, tag),
                           (crew_phase{tag, 0, {}, queue_counter::of(gpu, tag, lane_index()).bounds()}));
  }

  WARPLOOM_FN u32 width() const { return bounds.width(); }
  WARPLOOM_FN bool needs_memory() const { return any_lane(bounds.traits.most().pages() != 0); }
};

/// What a new crew is to claim from this lane's queue.
struct crew_claim {
  u32 units = 0;
  bool refills = false;
  u32 fair = 0;  ///< the work that each block has to come afterwards; the same in all lanes
  u32 lead = 0;  ///< see `portion`
};

WARPLOOM_FN void describe_crew(const grid& gpu, u32 keeper, const crew_phase& phase, crew_claim wanted) {
  crew& team = crew_of(keeper);
  const u32 queues = ballot(wanted.units != 0 || wanted.refills);
  if (lane_index() < crew_queues) team.set_width(lane_index(), has_bit(queues, lane_index()) ? phase.width() : 0);
  if (lane_index() != 0) return;
  const auto now = static_cast<u32>(nanoseconds());
  const work job = describe_phase(gpu, phase.tag, phase.sequence, phase.header);
  team.begin(job, phase.header.entry_bytes, highest_bit(queues) + 1, crew_pacing::first(now, wanted.fair), now);
}

/// The first queue that this lane's warp has a whole group for, or `crew_queues`. Groups only ever split, so it then
/// has one for all that follow. `width` is of this lane's queue, or zero.
WARPLOOM_FN u32 first_queue_among(u32 idle, u32 width) {
  const u32 queues = ballot(width != 0);
  if (idle == all_lanes && !any_lane(!is_power_of_two(width))) return queues != 0 ? lowest_bit(queues) : crew_queues;
  const u32 groups = width != 0 ? whole_groups(idle, width) : 0;
  u32 first = crew_queues;
  WARPLOOM_KEEP_ROLLED
  for (u32 rest = queues; rest != 0; rest &= rest - 1) {
    if (has_bit(shuffle(groups, lowest_bit(rest)), lane_index())) first = smaller(first, lowest_bit(rest));
  }
  return first;
}

/// With the first shares laid end to end over the block's warps, the queue that this lane's warp falls in. It starts
/// there, and is spared the wider queues. No warp passes one that may be refilled.
WARPLOOM_FN u32 queue_of_warp(crew_claim wanted, u32 width) {
  const u32 end = running_sum(wanted.refills ? most_warps : wanted.units * width, crew_queues);
  u32 queue = 0;
  for (u32 earlier = 0; earlier + 1 < crew_queues; ++earlier) queue += shuffle(end, earlier) <= lane_index() ? 1 : 0;
  return smaller(queue, highest_bit(ballot(width != 0)));
}

WARPLOOM_FN void grant_parts(const grid& gpu, u32 keeper, phase_tag tag, u32 first_queue, bool wide,
                             bool needs_memory) {
  const u32 warp = lane_index();
  const u32 members = ballot(first_queue != crew_queues);
  if (warp == 0) crew_of(keeper).start(count_bits(members));
  if (first_queue == crew_queues) return;
  const u32 pages = gpu.part_bytes / page_bytes;
  block_arena().set_keeper(warp, keeper);
  block_arena().give(warp, bit(warp), slab::of(warp * pages, needs_memory ? pages : 0), tag, 0,
                     wide ? warp / 2 : no_barrier);
}

WARPLOOM_FN void wake_crew(u32 keeper, u32 first_queue) {
  converge_warp();
  if (first_queue != crew_queues) block_mail().send(lane_index(), mail::to_crew(keeper, first_queue));
  on_first_lane([] { block_chime().ring(); });
}

/// Claims, and starts a crew of `idle` warps with what it wins. They have a group for each queue that it wants. If the
/// claim turns out stale they may not, and the crew is left stranded: see `rescue_crew`. With `spreads`, see
/// `queue_of_warp`. Returns whether it won any.
WARPLOOM_FN bool start_crew(const grid& gpu, const crew_phase& meant, crew_claim wanted, u32 idle, u32 keeper,
                            bool spreads) {
  const u32 lane = lane_index();
  const queue_counter counter = queue_counter::of(gpu, meant.tag, lane);
  const queue_reading claim = wanted.units != 0 ? counter.claim(wanted.units) : queue_reading{};  // reads [stale crew]

  describe_crew(gpu, keeper,
                WARPLOOM_EITHER(meant, any_lane(claim.left != 0) ? crew_phase::read(gpu, meant.tag) : meant), wanted);
  const u32 width = wanted.units != 0 || wanted.refills ? meant.width() : 0;
  u32 first_queue = first_queue_among(idle, width);
  grant_parts(gpu, keeper, meant.tag, first_queue, any_lane(width > 1), meant.needs_memory());

  if (spreads) first_queue = larger(first_queue, queue_of_warp(wanted, width));

  const u32 winners = ballot(claim.left != 0);
  const bool stale = any_lane(claim.is_stale(meant.tag));
  u32 end = meant.bounds.end;
  if (winners == 0 || stale) {
    if (first_queue != crew_queues) block_arena().withdraw(lane);
    if (winners == 0) return false;
    // A phase cannot end while some of it is held, so all lanes have won from the same.
    acquire_fence<scope::device>();  // acquires [stale crew]
    const crew_phase actual = crew_phase::read(gpu, shuffle(claim.tag, lowest_bit(winners)));
    describe_crew(gpu, keeper, actual, {.units = claim.left});
    end = actual.bounds.end;
    if (lane == 0) scout_memory().stranded = actual.tag;
    if (lane == 0) scout_memory().stranded_keeper = static_cast<u8>(keeper);
  }

  const range won = claim.won(wanted.units, end);
  const bool more = wanted.refills && !stale && (wanted.units == 0 || claim.left > wanted.units);
  const u32 taken = warp_sum(won.size());
  // The last share that has units calls for the first of a narrower queue, so that no group need wait for that.
  const bool leads_on = ballot(more) >> lane != 0 && winners >> lane == 1;
  if (lane < crew_queues) crew_of(keeper).share_of(lane).open({won, more, more || leads_on, wanted.lead});
  if (lane == 0) crew_of(keeper).set_taken(taken);
  if (lane == 0) block_arena().add_keeper(keeper);
  converge_warp();
  const crew_work job = crew_of(keeper).job();
  wake_crew(keeper, stale ? crew_queues : first_queue);
  for (u32 rest = job.kind == work_kind::entries ? winners : 0; rest != 0; rest &= rest - 1) {
    prefetch_entries(job.units, job.entry_bytes, shuffle(won, lowest_bit(rest)));
  }
  return true;
}

/// For an empty block without the relay, which has just found a phase, as all the others have. Returns whether it has
/// started a crew.
WARPLOOM_FN bool start_first_crew(const grid& gpu, phase_tag tag) {
  const crew_phase phase = crew_phase::preview(gpu, tag);
  const u32 units = units_of_queue(tag, phase.bounds.end);
  const u32 round = gpu.sizes.block_warps;
  const first_deal deal{first_blocks(gpu.sizes.blocks), round, extent_of_queue(units, phase.width())};
  const u32 own = deal.share(scout_memory().arrival - 1U);
  const u32 own_work = warp_sum(own * phase.width());
  if (own_work == 0) return false;

  // If this is all that the crew will get, it takes no more warps than can run it at once.
  u32 warps = round;
  if (2 * own_work <= round && !any_lane(deal.has_tail())) {
    const u32 widest = warp_max(own != 0 ? phase.width() : 1);
    warps = smaller(units_in(own_work, widest) * widest, round);
  }
  const crew_claim wanted{own, deal.has_tail(), deal.work_to_come(), units_in(round, phase.width())};
  const bool widths_differ = count_bits(ballot(own != 0 || wanted.refills)) > 1;
  // This warp would be the last to get going, so a small crew does without it.
  const u32 first = !widths_differ && warp_index() < warps && 2 * warps <= round ? warps : 0;
  return start_crew(gpu, phase, wanted, low_bits(warps) << first, first, widths_differ);
}

}  // namespace warploom::detail
