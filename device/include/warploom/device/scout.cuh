// The scout: the one warp of a block that watches device memory and places work for the rest.
//
// Any idle warp can take the role. When none is idle, a leader takes it for one look between units.
#pragma once

#include <warploom/device/placement.cuh>

namespace warploom::detail {

/// Scalar.
WARPLOOM_FN bool try_to_scout() {
  if (block().scout.load() != 0 || block().scout.compare_exchange(0, warp_index() + 1) != 0) return false;
  acquire_fence<scope::block>();
  return true;
}

/// The board entry to work on: high priority first, then the oldest. Zero if there is none. Collective.
WARPLOOM_FN stage_tag choose_batch(stage_tag posted) {
  u32& spent = block().spent[lane_index()];
  if (spent != posted.bits) spent = 0;
  const bool open = posted.bits != spent;
  const u32 candidates = ballot(open);
  if (candidates == 0) return {};
  const u32 age = (posted.batch() - shuffle(posted, lowest_bit(candidates)).batch() + most_ring_slots) & 0xffff;
  const u32 best = warp_min(open ? ((posted.urgent() ? 0 : 1U << 16) | age) * warp_size + lane_index() : ~0U);
  return shuffle(posted, best % warp_size);
}

/// The order in which to serve the queues. Wide and large units come first, since small ones can fill in around them.
/// But costly tiers go before all others if they are few enough to start at once. Collective.
WARPLOOM_FN u32 rank_queue(const sizing& sizes, u32 end) {
  const u32 lane = lane_index();
  const u32 previous_end = shuffle(end, lane - 1);
  const u32 units = end - (lane == 0 ? 0 : previous_end);
  const u32 tier = lane % cost_tiers;
  u32 rank = queue_count + lane;
  for (u32 early = 0; early + 1 < cost_tiers; ++early) {
    const bool few = warp_sum(tier <= early ? units : 0) <= sizes.resident_warps() / 2;
    if (few && tier == early) rank = tier * (queue_count / cost_tiers) + lane / cost_tiers;
  }
  return rank;
}

class scout {
 public:
  /// Looks once at the board and the queues, and places what it can. Returns whether there was news. Collective.
  template <bool Spawns>
  WARPLOOM_FN bool look(const grid& g) {
    // These loads are independent, so a look usually costs one trip to L2.
    const stage_tag posted{g.control->board[lane_index()].load()};
    const u32 signal = g.control->signals[lane_index() % 4].load();
    offer found = read_queues(g, block().view);

    if (shuffle(signal, grid_control::stop) != 0) {
      leave(g);
      return true;
    }
    follow_board(g, posted, found);

    const auto available = static_cast<i32>(shuffle(signal, grid_control::available));
    found.available = static_cast<u32>(larger(available, 0));
    // A full-width unit would take the relay's warp. Leave those to other blocks, if there are any.
    const bool others = shuffle(signal, grid_control::arrivals) > 1;
    if (others && found.most.warps() == g.sizes.block_warps && block().relay_warp.load() != 0) found.left = 0;

    const bool news = notice(found);
    if (news) {
      const placement_result result = place(g, found);
      again_ = result.granted;
      if constexpr (Spawns) on_first_lane([&] { set_hungry(g, result.hungry); });
    }
    if constexpr (Spawns) {
      const auto hungry = static_cast<i32>(shuffle(signal, grid_control::hungry));
      if (lane_index() == 0) block().sharing.store(hungry * items_a_hungry_block > larger(available, 0));
    }
    return news;
  }

 private:
  static constexpr i32 items_a_hungry_block = 8;

  WARPLOOM_FN offer read_queues(const grid& g, stage_tag tag) {
    if (tag.bits == 0) return {};
    const queue_state& queue = g.slot(tag.batch()).queues[lane_index()];
    counter_ = {queue.counter.load()};
    // Should these belong to a later stage, every claim's tag will say so.
    const u32 end = queue.end.load();
    const shape most{queue.most.load()};
    return {tag, 0, counter_.tag().bits == tag.bits ? counter_.left() : 0, end, most};
  }

  /// Turns the block's view to the best batch on the board, at the stage that it has reached.
  WARPLOOM_FN void follow_board(const grid& g, stage_tag posted, offer& found) {
    const stage_tag best = choose_batch(posted);
    stage_tag view = best;
    if (best.bits != 0 && best.bits == block().view_posted.bits) {
      const stage_tag reached = shuffle(counter_.tag(), 0);
      view = reached.batch() == found.tag.batch() && reached.step() > found.tag.step() ? reached : found.tag;
    }
    if (view.bits != found.tag.bits) {
      // Pairs with the release in open_stage, and covers every unit that this block runs from the stage.
      if (view.bits != 0) acquire_fence<scope::device>();
      found = read_queues(g, view);
      if (view.bits != 0) {
        const batch_slot& slot = g.slot(view.batch());
        if (lane_index() < 4) prefetch(reinterpret_cast<const std::byte*>(&slot.batch) + lane_index() * 32);
        if (lane_index() == 4) prefetch(&slot.sequence);
        block().ranks[lane_index()] = static_cast<u8>(rank_queue(g.sizes, found.end));
      }
      on_first_lane([&] {
        block().view_posted = best;
        block().view = view;
      });
    }
    if (view.bits == 0 || view.step() != stage::run) return;
    const bool exhausted = !any_lane(counter_.tag().bits != view.bits || found.left != 0);
    if (exhausted && posted.bits == best.bits) block().spent[lane_index()] = posted.bits;
  }

  /// Whether anything has changed that could change a placement.
  WARPLOOM_FN bool notice(const offer& found) {
    const grant& other = block().grants[lane_index()];
    const u32 team = other.team.load();
    const u32 request = block().requests[lane_index()].load();
    const u32 queue = (found.left != 0 ? found.most.bits : 0) << 1 | u32{found.available != 0};
    const u32 refits = block().refits.load();
    const bool changed = any_lane(team != team_ || request != request_ || queue != queue_ || refits != refits_ ||
                                  found.tag.bits != tag_);
    team_ = team;
    request_ = request;
    queue_ = queue;
    refits_ = refits;
    tag_ = found.tag.bits;
    return changed || again_;
  }

  WARPLOOM_FN static void set_hungry(const grid& g, bool hungry) {
    if (hungry != block().hungry) g.control->signals[grid_control::hungry].add(hungry ? 1 : ~0U);
    block().hungry = hungry;
  }

  /// Tells the block to end. The last block to do so leaves the grid's state ready for the next launch.
  WARPLOOM_FN static void leave(const grid& g) {
    on_first_lane([&] {
      set_hungry(g, false);
      block().stopping.store(1);
      grid_control& control = *g.control;
      if (control.departures.add(1) + 1 != g.sizes.blocks) return;
      control.departures.store(0);
      control.signals[grid_control::arrivals].store(0);
      control.signals[grid_control::stop].store(0);
    });
  }

  ticket counter_{};
  bool again_ = true;

  // What this lane saw at the last look.
  u32 team_ = 0;
  u32 request_ = 0;
  u32 queue_ = 0;
  u32 refits_ = 0;
  u32 tag_ = 0;
};

/// Scouts until this warp has mail, or for one look only. The caller holds the role, and this gives it up. Collective.
template <bool Spawns>
WARPLOOM_FN void serve_as_scout(const grid& g, bool once) {
  for (scout watch;;) {
    const bool news = watch.look<Spawns>(g);
    const bool done = on_first_lane([&] {
      block().looked_at.store(static_cast<u32>(nanoseconds()));
      if (block().stopping.load() != 0) return true;  // and keep the role, so that the block leaves only once
      if (!once && block().mailboxes[warp_index()].load() == 0) return false;
      release_fence<scope::block>();
      block().scout.store(0);
      return true;
    });
    if (done) return;
    if (!news) keep_spinning();
  }
}

}  // namespace warploom::detail
