// The placement policy: who gets a block's free warps and pages.
//
// First come warps that already have a unit in hand, then the shared queue, then the queues of the batch in view.
// Memory is never left idle, with one exception: the oldest request, or else the first queue, holds the block's one
// reservation, so that small units cannot starve a large or wide one.
#pragma once

#include <warploom/device/placer.cuh>

namespace warploom::detail {

/// What the scout has found. Lane i holds queue i.
struct offer {
  stage_tag tag;  ///< the same in all lanes
  u32 available;  ///< items in the shared queue; the same in all lanes
  u32 left;
  u32 end;
  shape most;
};

/// What a round of placement decided. The first two fields differ from lane to lane.
struct decision {
  u32 asked = 0;  ///< units to claim from this lane's queue
  u32 order = 0;  ///< which of its queue's claims goes to this lane's warp
  u32 claiming = 0;
  u32 popping = 0;
  u32 served = 0;
  u32 recall = 0;
  u32 moods = 0;
  u32 least_unmet = ~0U;  ///< the smallest slab that found no room
};

/// Serves requests in the order they were made. Returns false if one is left waiting.
WARPLOOM_FN bool serve_requests(placer& arena, decision& made) {
  const u32 request = block().requests[lane_index()].load();
  u32 waiting = ballot(request != 0);
  if (waiting == 0) return true;
  const u32 turn = shuffle(block().request_turn.load(), 0);
  const u32 place_in_line = ((request >> request_turn_shift) - turn) & low_bits(32 - request_turn_shift);
  for (; waiting != 0; waiting &= ~made.served) {
    const u32 oldest =
        warp_min(has_bit(waiting, lane_index()) ? place_in_line * warp_size + lane_index() : ~0U) % warp_size;
    const shape size{shuffle(request, oldest) & low_bits(request_turn_shift)};
    const u32 others = arena.recruits(size.warps()) & ~bit(oldest);
    const u32 helpers = size.warps() - 1;
    if (!has_bit(arena.free_warps(), oldest) || count_bits(others) < helpers || arena.room_for(size.pages()) == 0) {
      made.recall = ballot(arena.claims());
      made.moods = mood::reserved | mood::starved;
      made.least_unmet = size.pages();
      return false;
    }
    const u32 preferred = count_bits(others & ~waiting) >= helpers ? others & ~waiting : others;
    made.served |= arena.grant_teams(1, size, first_bits(preferred, helpers) | bit(oldest), bit(oldest), {}, no_queue);
    if (lane_index() == oldest) block().requests[oldest].store(0);
  }
  return true;
}

/// Gives idle warps the block's share of the shared queue. Started work comes before new work, so if too few are idle,
/// some that claim from queues are called back.
WARPLOOM_FN void serve_shared_queue(const sizing& sizes, u32 available, placer& arena, decision& made) {
  const u32 share = divide_up(available, sizes.blocks);
  const u32 count = smaller(share, count_bits(arena.free_warps()));
  made.popping = arena.grant_teams(count, shape::of(0, 1), arena.free_warps(), all_lanes, {}, no_queue);
  made.recall |= first_bits(ballot(arena.claims()), share - count);
}

/// Gives out the block's share of each queue, in order of rank.
WARPLOOM_FN void serve_queues(const sizing& sizes, const offer& found, placer& arena, decision& made) {
  const u32 rank = block().ranks[lane_index()];
  const bool holds = arena.claims_from(found.tag);
  const u32 held_rank = holds ? block().ranks[arena.queue()] : found.tag.urgent() && arena.claims() ? ~0U : 0;
  bool first = true;
  for (u32 live = ballot(found.left != 0); live != 0; first = false) {
    const u32 best = warp_min(has_bit(live, lane_index()) ? rank * queue_count + lane_index() : ~0U);
    const u32 queue = best % queue_count;
    live &= ~bit(queue);

    // The queue is sorted, so whatever a holder has shrunk to is enough for all that is left.
    const u32 held_pages = warp_min(holds && arena.queue() == queue ? arena.pages() : ~0U);
    const shape most = shuffle(found.most, queue);
    const shape size = shape::of(smaller(most.pages(), held_pages), most.warps());
    const u32 share = divide_up(shuffle(found.left, queue), sizes.blocks);
    const u32 fitting = smaller(share, arena.room_for(size.pages()));
    const u32 pool = arena.recruits(size.warps());
    const u32 count = smaller(fitting, count_bits(pool) / size.warps());

    const u32 leaders = arena.grant_teams(count, size, pool, all_lanes, found.tag, queue);
    made.claiming |= leaders;
    if (lane_index() == queue) made.asked = count;
    if (has_bit(leaders, lane_index())) made.order = rank_in(leaders);
    if (count == share) continue;

    if (found.tag.urgent()) made.moods |= mood::urgent;
    if (fitting < share) made.least_unmet = smaller(made.least_unmet, size.pages());
    if (first && count == 0 && held_pages == ~0U) {
      made.recall = ballot(arena.claims());
      return;
    }
    if (count < fitting) {
      // There is room, but no warps. Take them from the queues that rank lower, if those have enough.
      const bool lower = held_rank > best / queue_count;
      const u32 idle = count_bits(arena.free_warps());
      if (idle + warp_sum(lower ? count_bits(arena.team()) : 0) < size.warps()) continue;
      made.recall |= first_bits(ballot(lower), (fitting - count) * size.warps() - idle);
      return;
    }
  }
}

/// Makes the claims that a decision calls for, with one atomic a queue, and wakes the new leaders.
WARPLOOM_FN void deliver(const grid& g, const offer& found, const decision& made) {
  const u32 lane = lane_index();
  grant& own = block().grants[lane];
  seat& target = block().seats[lane];
  u32 kind = has_bit(made.served, lane) ? mail::served : mail::none;

  if (made.claiming != 0) {
    const u64 counter = made.asked != 0 ? g.slot(found.tag.batch()).queues[lane].counter.subtract(made.asked) : 0;
    const u32 queue = has_bit(made.claiming, lane) ? own.queue : 0;
    const ticket claim{shuffle(counter, queue) - made.order};
    const u32 end = shuffle(found.end, queue);
    if (has_bit(made.claiming, lane) && claim.left() != 0) {
      target.delivery = claim.bits;
      target.queue_end = end;
      kind = mail::claimed;
    }
  }
  if (made.popping != 0) {
    const u32 asked = count_bits(made.popping);
    const u32 won = on_first_lane([&] {
      device_word<u32>& available = g.control->signals[grid_control::available];
      const auto got = static_cast<u32>(smaller<i32>(larger(static_cast<i32>(available.subtract(asked)), 0), asked));
      if (got != asked) available.add(asked - got);
      return got;
    });
    const u32 head = on_first_lane([&] { return won != 0 ? g.control->shared_head.add(won) : 0; });
    if (has_bit(made.popping, lane) && rank_in(made.popping) < won) {
      target.delivery = head + rank_in(made.popping);
      kind = mail::popped;
    }
  }

  release_fence<scope::block>();
  if (kind != mail::none) {
    block().mailboxes[lane].store(kind);
  } else if (has_bit(made.claiming | made.popping, lane)) {
    own.team.store(0);  // another block was quicker
  }
  sync_warp();
}

struct placement_result {
  bool granted;
  bool hungry;  ///< warps are idle, and nothing is waiting for them
};

/// One round of placement. Collective, by the scout.
WARPLOOM_FN placement_result place(const grid& g, const offer& found) {
  decision made;
  bool hungry = false;
  {
    const arena_lock lock;
    placer arena{g.sizes};
    if (serve_requests(arena, made)) {
      const bool any_left = any_lane(found.left != 0);
      const bool urgent = any_left && found.tag.urgent();
      if (found.available != 0 && !urgent) serve_shared_queue(g.sizes, found.available, arena, made);
      if (any_left) serve_queues(g.sizes, found, arena, made);
      hungry = arena.free_warps() != 0 && !any_left;
    }
    const bool starved = made.least_unmet != ~0U && arena.free_warps() != 0;
    const u32 slide = starved && arena.free_pages() >= made.least_unmet ? ballot(arena.pages() != 0) : 0;
    if (lane_index() == 0) {
      block().recall.store(made.recall);
      block().slide.store(slide);
      block().moods.store(made.moods | (starved ? u32{mood::starved} : 0));
    }
  }
  const bool granted = (made.claiming | made.popping | made.served) != 0;
  if (granted) deliver(g, found, made);
  return {granted, hungry};
}

}  // namespace warploom::detail
