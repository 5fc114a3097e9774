// Turning a round's grants into leaders, each of which wakes with something to run.
#pragma once

#include <warploom/device/batch/queue_counter.cuh>
#include <warploom/device/batch/ready_queue.cuh>
#include <warploom/device/block/arena.cuh>
#include <warploom/device/block/assignment.cuh>
#include <warploom/device/block/mailboxes.cuh>
#include <warploom/device/scout/offer.cuh>

namespace warploom::detail {

/// Makes the claims that a decision calls for, with one atomic a queue, and wakes the new leaders. Lane i stands for
/// warp i. Collective.
WARPLOOM_FN void deliver(const grid& gpu, const offer& found, const decision& made) {
  const u32 lane = lane_index();
  const grant& own = block_arena().grant_of(lane);
  assignment& target = assignment_of(lane);
  u32 kind = has_bit(made.served, lane) ? mail::served : mail::none;
  u32 end = 0;
  u32 left = 0;

  if (made.claiming != 0) {
    const bool claims = has_bit(made.claiming, lane);
    const u32 queue = claims ? own.queue : no_queue;
    const u32 peers = lanes_matching(queue);
    queue_reading first{};
    if (claims && rank_in(peers) == 0) {
      first = queue_counter{gpu.slot(found.tag.batch()), queue}.claim(count_bits(peers));  // reads [stale phase]
    }
    end = shuffle(found.bounds.end, queue);
    const queue_reading claim = shuffle(first, lowest_bit(peers)).after(rank_in(peers));
    if (claims && claim.left != 0) {
      const bool stale = claim.is_stale(found.tag);
      if (stale) end = end_of_stale_queue(gpu, claim.tag, queue);
      target.take(describe_phase(gpu, claim.tag), claim.won(1, end));
      left = stale ? 0 : claim.left - 1;
      kind = mail::run;
    }
  }
  if (made.popping != 0) {
    const range won = on_first_lane([&] { return speak_for_ready(gpu, count_bits(made.popping)); });
    if (has_bit(made.popping, lane) && rank_in(made.popping) < won.size()) {
      target.set_ready_position(won.begin + rank_in(made.popping));
      kind = mail::popped;
    }
  }

  if (kind != mail::none) {
    const footprint size = footprint::of(own.memory.pages(), count_bits(own.members.load()));
    target.begin(gpu, size, own.memory.first_page(), end, left);
    if (kind != mail::served) target.set_chain(0);  // one that has asked for a larger grant keeps its chain
    block_mail().send(lane, {kind});
  } else if (has_bit(made.claiming | made.popping, lane)) {
    block_arena().withdraw(lane);  // another block was quicker
  }
  on_first_lane([] { block_chime().ring(); });
}

}  // namespace warploom::detail
