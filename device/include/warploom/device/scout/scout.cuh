// The scout: the one warp of a block that watches device memory and finds work for the rest.
//
// Any idle warp can take the role. When none is idle, a leader takes it for one look between units.
#pragma once

#include <warploom/device/batch/signals.cuh>
#include <warploom/device/batch/unreported.cuh>
#include <warploom/device/scout/graphs.cuh>
#include <warploom/device/scout/later_crews.cuh>
#include <warploom/device/scout/placement.cuh>
#include <warploom/device/scout/view.cuh>

namespace warploom::detail {

/// Counts what a crew has finished, unless it has ended. Scalar, under the lock.
WARPLOOM_FN void count_progress_of(const grid& gpu, u32 keeper) {
  crew& team = crew_of(keeper);
  if (team.bins() || !team.try_to_hold()) return;
  const u32 sequence = team.job().sequence;
  count_progress(gpu.slot(sequence), team.take_progress());
  release_fence<scope::block>();
  const crew_report counts = team.let_go(keeper);
  if (counts.units != 0) report_to_batch(gpu, sequence, {static_cast<i32>(counts.units), counts.finished}, false);
}

/// A crew reports only when it ends, so the scout counts its progress now and then. Collective.
WARPLOOM_FN void count_progress_of_crews(const grid& gpu) {
  if (!any_lane(block_arena().keepers() != 0)) return;
  const auto now = static_cast<u32>(nanoseconds());
  if (!any_lane(report_is_due(gpu.slice_ns, now, scout_memory().progress_at))) return;
  const arena_lock lock;
  on_first_lane([&] {
    scout_memory().progress_at = now;
    WARPLOOM_KEEP_ROLLED
    for (u32 keepers = block_arena().keepers(); keepers != 0; keepers &= keepers - 1) {
      count_progress_of(gpu, lowest_bit(keepers));
    }
  });
}

/// With `Spawns`, children could be lent by a warp that is yet to be read to one that has been.
template <bool Spawns>
WARPLOOM_FN bool block_is_empty() {
  if constexpr (Spawns) {
    const arena_lock lock;
    return block_is_empty<false>();
  }
  const bool leads = block_arena().acquire_members(lane_index()) != 0;
  return !any_lane(leads || block_arena().request_of(lane_index()) != 0 || block_arena().keepers() != 0);
}

/// The piece that the block is to start now, or zero. `expected` says that the last look saw one waiting. Collective.
template <bool Spawns>
WARPLOOM_FN piece_cell next_piece(const grid& gpu, bool expected) {
  if (!any_lane(takes_pieces(gpu) && (expected || !scout_memory().has_ticket))) return {};
  outlast_short_piece(gpu);
  if (block_is_empty<Spawns>()) return find_piece(gpu);
  on_first_lane([&] { count_progress_of_piece(gpu); });
  return {};
}

/// Scalar.
WARPLOOM_FN void set_hungry(const grid& gpu, bool hungry) {
  if (hungry != scout_memory().hungry) count_hungry_block(gpu, hungry);
  scout_memory().hungry = hungry;
}

/// Without `Places`, it only starts crews. Without `Deals`, no piece comes, and without `Graphs` no graph.
template <bool Places, bool Spawns, bool Deals, bool Graphs>
class scout {
 public:
  /// Looks once at the board and the queues, and starts what it can. Returns whether there was news. Collective.
  WARPLOOM_FN bool look(const grid& gpu) {
    // These loads are independent, so a look usually costs one trip to L2.
    const phase_tag posted{gpu.control->relay.board[lane_index()].load()};    // reads [phase]
    const u32 signal = gpu.control->signals.polled[lane_index() % 8].load();  // reads [stop]
    const sighting seen = read_queues(gpu, scout_memory().view);              // reads [phase]

    const bool stopping = shuffle(signal, grid_signals::stop) != 0;
    const bool was_empty = block_is_empty<Spawns>();
    const bool has_pieces = Deals && any_lane(takes_pieces(gpu));
    if (stopping && was_empty) {
      serves_graph_ = false;  // the other warps are about to return
      expects_piece_ = has_pieces && last_piece_waits(gpu);
      if (!expects_piece_) leave(gpu);
      return true;
    }
    offer found = stopping ? offer{} : follow_board(gpu, Graphs && posted.is_graph() ? phase_tag{} : posted, seen);
    const phase_tag graph = Graphs && !stopping ? choose_graph(posted) : phase_tag{};
    const bool urgent_graph = graph.high_priority();
    if (urgent_graph && !found.tag.high_priority()) found = {};
    // A piece is older than what is on the board, and needs an empty block.
    expects_piece_ =
        has_pieces && !found.tag.high_priority() && !urgent_graph &&
        any_lane(piece_waits(shuffle(signal, grid_signals::tickets), shuffle(signal, grid_signals::dealt)));
    const u32 available = Places ? larger(static_cast<i32>(shuffle(signal, grid_signals::available)), 0) : 0;

    // Leave units that would take the relay's warp to other blocks, if there are any.
    const bool others = shuffle(signal, grid_signals::arrivals) > 1;
    const u32 width = found.most().warps();
    const bool too_wide = found.tag.goes_by_parts() ? needs_relay(gpu.sizes, width) : width == gpu.sizes.block_warps;
    if (expects_piece_ || (others && too_wide && block_arena().relay_mask() != 0)) {
      found.left = 0;
      found.untouched = false;
    }
    const bool live = any_lane(found.left != 0);
    const bool clears_block = stopping || urgent_graph || (live && found.tag.high_priority());
    found.available = clears_block ? 0 : available;

    const bool news = notice(found) || stopping || (Graphs && graph.bits != graph_.bits);
    if (news) again_ = act(gpu, found, clears_block, live && found.tag.goes_by_parts(), others);
    if constexpr (Spawns) {
      const auto hungry = static_cast<i32>(shuffle(signal, grid_signals::hungry));
      const bool wanted = hungry * items_a_hungry_block > static_cast<i32>(available);
      if (lane_index() == 0) block_signals().ask_for_sharing(wanted);
    }
    if constexpr (Graphs) {
      graph_ = graph;
      serves_graph_ = graph.bits != 0 && (urgent_graph || !clears_block) && !expects_piece_;
    }

    // Nothing but this scout starts work in a block without the relay.
    const bool quiet =
        !live && !stopping && available == 0 && graph.bits == 0 && !again_ && scout_memory().arrival != 0;
    idle_ = any_lane(quiet && (!has_pieces || scout_memory().has_ticket)) && was_empty;
    return news && !stopping;
  }

  /// Whether the last look found the block empty, and nothing for it.
  WARPLOOM_FN bool idle() const { return idle_; }
  WARPLOOM_FN bool expects_piece() const { return expects_piece_; }

  /// Watches the graph that the last look found, unless other work comes first. Returns whether it has. Collective.
  WARPLOOM_FN bool serve_graph(const grid& gpu) const {
    const bool has_work = own_grant().members.load() != 0 || scout_memory().stranded.bits != 0;
    if (!serves_graph_ || any_lane(has_work)) return false;
    watch_graph(gpu, graph_);
    return true;
  }

 private:
  static constexpr i32 items_a_hungry_block = 8;

  /// Returns whether another look may do more, even if nothing changes.
  WARPLOOM_FN bool act(const grid& gpu, const offer& found, bool clears_block, bool for_crews, bool others) {
    if (scout_memory().stranded.bits != 0) {
      rescue_crew(gpu);
      return true;
    }
    decision made = clears_block ? make_way_for(found.tag) : decision{};
    placement_result placed{};
    if constexpr (Places) {
      const bool requests = any_lane(block_arena().request_of(lane_index()) != 0);
      if (!for_crews || requests || found.available != 0) placed = place(gpu, found, made);
      if constexpr (Spawns) on_first_lane([&] { set_hungry(gpu, placed.hungry && !for_crews); });
    } else if (!for_crews) {
      const arena_lock lock;
      announce(made);
    }
    return (for_crews && start_later_crew(gpu, found, made, others)) || placed.granted;
  }

  /// Whether anything has changed that could change a placement.
  WARPLOOM_FN bool notice(const offer& found) {
    const u32 members = block_arena().grant_of(lane_index()).members.load();
    const u32 request = block_arena().request_of(lane_index());
    const u32 queue = u32{found.left != 0} | u32{found.untouched} << 1 | u32{found.available != 0} << 2 |
                      u32{has_bit(block_arena().keepers(), lane_index())} << 3 | block_arena().relay_grants() << 4;
    const bool changed =
        any_lane(members != members_ || request != request_ || queue != queue_ || found.tag.bits != tag_);
    members_ = members;
    request_ = request;
    queue_ = queue;
    tag_ = found.tag.bits;
    return changed || again_;
  }

  WARPLOOM_FN static void leave(const grid& gpu) {
    on_first_lane([&] {
      set_hungry(gpu, false);
      block_signals().stop_block();
      block_chime().ring();
      depart(gpu);
    });
  }

  bool again_ = true;
  bool idle_ = false;
  bool expects_piece_ = false;
  bool serves_graph_ = false;
  phase_tag graph_{};

  // What this lane saw at the last look.
  u32 members_ = 0;
  u32 request_ = 0;
  u32 queue_ = 0;
  u32 tag_ = 0;
};

/// Scouts until this warp has mail. One that leads a group takes a single look. The caller holds the
/// role, and this gives it up. Returns whether it has opened a piece, which it must then join. Collective.
template <bool Places, bool Spawns, bool Deals, bool Graphs>
WARPLOOM_FN bool serve_as_scout(const grid& gpu) {
  constexpr u32 relaxed_scout_ns = 500;
  for (scout<Places, Spawns, Deals, Graphs> watch;;) {
    count_progress_of_crews(gpu);
    piece_cell dealt = Deals ? next_piece<Spawns>(gpu, watch.expects_piece()) : piece_cell{};
    const phase_tag fresh = watch.idle() && dealt.bits == 0 ? await_phase<Deals, Graphs>(gpu, dealt) : phase_tag{};
    if (Deals && dealt.bits != 0) {
      if constexpr (Spawns) on_first_lane([&] { set_hungry(gpu, false); });
      open_piece(gpu, dealt);
      on_first_lane([] { block_signals().leave_post(); });
      return true;
    }
    const bool started = fresh.goes_by_parts() && start_first_crew(gpu, fresh);
    if constexpr (Spawns) {
      if (started) on_first_lane([&] { set_hungry(gpu, false); });
    }
    const bool joins = started && any_lane(block_mail().has_mail(warp_index()));
    bool news = joins || watch.look(gpu);
    if constexpr (Graphs) news = (!joins && watch.serve_graph(gpu)) || news;
    const bool done = on_first_lane([&] {
      block_signals().note_look(static_cast<u32>(nanoseconds()));
      const u32 post = block_signals().post();
      if (post == scout_post::stopping) return true;
      if (own_grant().members.load() == 0 && !block_mail().has_mail(warp_index())) {
        if (!news && post == scout_post::relaxed && !watch.idle()) nap(relaxed_scout_ns);
        return false;
      }
      block_signals().leave_post();
      block_chime().ring();
      return true;
    });
    if (done) return false;
    if (!news) keep_spinning();
  }
}

}  // namespace warploom::detail
