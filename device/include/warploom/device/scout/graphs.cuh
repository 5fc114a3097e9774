// How a scout watches a graph's queue, and starts the units that it finds there. All collective.
//
// A level of a graph takes only a few trips to memory, so the scout stays in a short loop of its own until something
// else calls for a look.
#pragma once

#include <warploom/device/batch/signals.cuh>
#include <warploom/device/batch/slot.cuh>
#include <warploom/device/scout/graph_starts.cuh>
#include <warploom/device/scout/pieces.cuh>

namespace warploom::detail {

/// The graph on the board that this block is to serve next, or zero. Blocks start at different ones, and go round.
WARPLOOM_FN phase_tag choose_graph(phase_tag posted) {
  const u32 urgent = ballot(posted.is_graph() && posted.high_priority());
  const u32 graphs = urgent != 0 ? urgent : ballot(posted.is_graph());
  if (graphs == 0) return {};
  if (is_power_of_two(graphs)) return shuffle(posted, lowest_bit(graphs));
  return shuffle(posted, nth_bit(graphs, (scout_memory().arrival + scout_memory().watches) % count_bits(graphs)));
}

class graph_watch {
 public:
  /// The caller is inside the graph's gate.
  WARPLOOM_FN graph_watch(const grid& gpu, phase_tag tag) : gpu_{gpu}, columns_{graph_columns(gpu.limits)} {
    batch_slot& slot = gpu.slot(tag.batch());
    const batch_header header = header_of(slot);
    graph_ = describe_graph(gpu, tag, fetch<u32>(&slot.sequence), header);
    roots_ = fetch<u32>(header.units + offsetof(graph_counters, roots));
    set_up_graph(slot, header);
    home_ = (larger<u32>(scout_memory().arrival, 1) - 1) % columns_;
    column_ = (home_ + (lane_index() != 0 ? scout_memory().watches * (warp_size - 1) + lane_index() : 0)) % columns_;
    stride_ = lane_index() != 0 ? (warp_size - 1) % columns_ : 0;
    busy_at_ = aged_at_ = clock();
    on_first_lane([&] { standby::word().store(same_bits<u64>(standby{0, tag})); });
  }

  WARPLOOM_FN void serve() {
    // A unit in the block's own column is looked for all the time, and all else now and then.
    for (bool looks_round = true;; keep_spinning()) {
      column_cells cells{graph_.of.state().counters().later_heads + home_, home_head_, graph_.of.count, columns_};
      bool is_home = true;
      if (looks_round && !look_round(cells, is_home)) break;
      const link unit = cells.peek(graph_);
      const bool found = any_lane(lane_index() == 0 && unit.bits != 0);
      if (found) {
        const u32 head = cancelled_ ? drop_units(cells, unit) : start_units(gpu_, graph_, cells, unit, others_);
        if (is_home) home_head_ = head;
        busy_at_ = clock();
      }
      if (is_called_ || (found && any_lane(own_grant().members.load() != 0))) break;
      looks_round = has_more_ || clock() - aged_at_ > gpu_.slice_ns / 2;
    }
    stand_down();
    on_first_lane([&] { leave_gate(gpu_, graph_.job.sequence); });
  }

 private:
  WARPLOOM_FN static u32 clock() { return uniform(lane_index() == 0 ? static_cast<u32>(nanoseconds()) : 0); }

  /// Looks at the grid's signals, and at 32 columns: lane 0 stands for the block's own, and the others take turns with
  /// the rest. Sets the `cells` to try next, and whether they are the later ones of its own. Returns whether any unit
  /// is live.
  WARPLOOM_FN bool look_round(column_cells& cells, bool& is_home) {
    const u32 lane = lane_index();
    graph_counters& counters = graph_.of.state().counters();
    // These loads are independent, so they cost one trip to L2.
    const u64 flow_seen = counters.flow.load();
    const u32 later = counters.later_heads[column_].load();
    const u32 root = counters.root_heads[column_].load();
    const bool cancelled = gpu_.slot(graph_.job.sequence).cancelled.load() != 0;
    const phase_tag posted{gpu_.control->relay.board[lane].load()};
    const u32 signal = gpu_.control->signals.polled[lane % 8].load();
    const u32 now = clock();
    if (lane == 0) block_signals().note_look(now);
    const graph_flow flow{shuffle(flow_seen, 0)};
    cancelled_ = any_lane(cancelled);
    others_ = shuffle(signal, grid_signals::arrivals) > 1;
    is_called_ = cancelled_ || is_called(posted, signal, now);

    // Another column's units are left to its block for a while. The relay's block has none, unless it is alone.
    const bool has_home = scout_memory().arrival != 0 || !others_;
    const u32 end = lane == 0 && has_home ? flow.tail() : smaller(flow.tail(), aged_tail_);
    const u32 with_later = ballot(later < end);
    const u32 with_any = with_later | ballot(root < roots_);
    home_head_ = has_home ? shuffle(later, 0) : graph_.of.count;
    cells.first = home_head_;
    has_more_ = with_any != 0;
    if (has_more_) {
      const u32 chosen = lowest_bit(has_bit(with_any, 0) || with_later == 0 ? with_any : with_later);
      const bool is_later = has_bit(with_later, chosen);
      is_home = has_home && chosen == 0 && is_later;
      cells = {(is_later ? counters.later_heads : counters.root_heads) + shuffle(column_, chosen),
               shuffle(is_later ? later : root, chosen), is_later ? shuffle(end, chosen) : roots_, columns_};
    }
    column_ += stride_;
    if (column_ >= columns_) column_ -= columns_;
    if (aged_tail_ == ~0U || now - aged_at_ > gpu_.slice_ns / 2) {
      aged_tail_ = flow.tail();
      aged_at_ = now;
    }
    return flow.live() != 0;
  }

  /// Whether anything but this graph needs the scout.
  WARPLOOM_FN bool is_called(phase_tag posted, u32 signal, u32 now) const {
    const u32 lane = lane_index();
    const bool outranks = posted.high_priority() & !graph_.of.tag.high_priority();
    const bool is_other = (posted.bits != 0) & (posted.bits != graph_.of.tag.bits);
    const bool wants_scout =
        posted.is_graph() ? outranks | (now - busy_at_ > gpu_.slice_ns) : posted.bits != scout_memory().spent[lane];
    const bool piece = piece_waits(shuffle(signal, grid_signals::tickets), shuffle(signal, grid_signals::dealt));
    const bool in_block = (block_arena().request_of(lane) | block_arena().keepers() | own_grant().members.load()) != 0;
    return any_lane((is_other & wants_scout) | (piece & takes_pieces(gpu_)) | is_call(signal) | in_block |
                    block_mail().has_mail(warp_index()));
  }

  WARPLOOM_FN u32 drop_units(const column_cells& cells, link unit) const {
    const u32 units = count_written(unit);
    const u32 head = cells.claim(units);
    if (head != cells.first) return head;
    // Their predecessors have left it to these units to pass their writes on.
    acquire_fence<scope::device>();  // acquires [dropped unit]
    converge_warp();
    on_first_lane([&] {
      mark_dropped(gpu_.slot(graph_.job.sequence));
      end_live_units(gpu_, graph_, units);
    });
    return head + units * cells.step;
  }

  const grid& gpu_;
  graph_work graph_{};
  u32 columns_;
  u32 roots_ = 0;
  u32 home_ = 0;
  u32 home_head_ = 0;  // among the later cells, as last seen
  u32 column_ = 0;     // that this lane looks at next
  u32 stride_ = 0;
  u32 aged_tail_ = ~0U;  // any block may take the units before it; at the first look, all of them
  u32 aged_at_ = 0;
  u32 busy_at_ = 0;
  // What the last look round has found.
  bool has_more_ = false;
  bool cancelled_ = false;
  bool others_ = false;
  bool is_called_ = false;
};

WARPLOOM_FN void watch_graph(const grid& gpu, phase_tag posted) {
  const phase_tag entered = on_first_lane([&] {
    ++scout_memory().watches;
    return enter_gate(gpu.slot(posted.batch()));
  });
  if (entered.bits != 0) graph_watch{gpu, entered}.serve();
}

}  // namespace warploom::detail
