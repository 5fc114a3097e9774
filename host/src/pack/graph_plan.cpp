#include "pack/graph_plan.hpp"

#include <cstring>

#include <warploom/device/layout/graph.hpp>
#include <warploom/device/layout/grid.hpp>
#include <warploom/host/binning.hpp>
#include <warploom/host/unit_graph.hpp>

#include "pack/bundles.hpp"
#include "support/text.hpp"

namespace warploom::detail {
namespace {

/// Only about a level runs at once. A unit of a whole block would wait for an empty one, so none gets that many warps.
automatic_widths widths_for(geometry limits, u32 units, u32 levels) {
  if (limits.max_warps == most_warps) limits.max_warps /= 2;
  return {limits, divide_up(units, levels)};
}

/// The bytes of a plan, as layout/graph.hpp describes them.
class graph_image {
 public:
  graph_image(const geometry& limits, const unit_graph& graph, const measured_units& source)
      : limits_{limits},
        graph_{graph},
        source_{source},
        count_{static_cast<u32>(source.needs.size())},
        stride_{graph_entry_bytes(entry_bytes(source.unit_bytes))} {
    const std::size_t words = count_ * stride_ / sizeof(link) + graph.edges();
    if (words >> 32 != 0)
      throw error{text("a graph's units and edges take ", words >> 27, " GiB, and the limit is 32")};
    bytes_.resize(graph_state::bytes(count_) + words * sizeof(link));
    write_state();
    write_units();
  }

  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  template <class T>
  void write(std::size_t offset, const T& value) {
    std::memcpy(bytes_.data() + offset, &value, sizeof value);
  }

  link link_to(u32 unit) const {
    const need needed = source_.needs[unit];
    return link::of(unit, footprint::of(slab_pages(limits_, needed.bytes), needed.warps),
                    graph_.predecessors(unit) == 1);
  }

  void write_state() {
    const auto roots = static_cast<u32>(graph_.roots().size());
    graph_counters counters{.flow = {graph_flow::of_queued(roots).bits}, .roots = roots};
    for (u32 column = 0; column < most_columns; ++column) {
      counters.root_heads[column].value = column;
      counters.later_heads[column].value = roots + column;
    }
    write(0, counters);
    const graph_state state{bytes_.data(), count_};
    for (u32 root = 0; root < roots; ++root) state.cells()[root].value = link_to(graph_.roots()[root]).bits;
    for (u32 unit = 0; unit < count_; ++unit) state.waits()[unit].value = graph_.predecessors(unit);
  }

  void write_units() {
    const std::size_t first = graph_state::bytes(count_);
    list_entries(source_, bytes_.data() + first, sizeof(range));
    auto position = static_cast<u32>(count_ * stride_ / sizeof(link));
    for (u32 unit = 0; unit < count_; ++unit) {
      const std::span<const u32> successors = graph_.successors(unit);
      write(first + unit * stride_, range{position, position + static_cast<u32>(successors.size())});
      for (const u32 next : successors) write(first + position++ * sizeof(link), link_to(next));
    }
  }

  const geometry& limits_;
  const unit_graph& graph_;
  const measured_units& source_;
  u32 count_;
  std::size_t stride_;
  std::vector<std::byte> bytes_;
};

}  // namespace

std::shared_ptr<const plan_state> build_graph(engine& owner, const task_bytes& task, const host_units& units,
                                              std::span<const edge> edges) try {
  const geometry& limits = owner.sizes();
  unit_graph graph{units.count, edges};
  std::vector<need> needs(units.count);
  const survey found = take_survey(limits, units, widths_for(limits, units.count, graph.levels()), needs.data());
  graph.prefer_critical_path(needs);
  const measured_units source{needs, static_cast<const std::byte*>(units.data), task.unit_size};
  const graph_image image{limits, graph, source};

  // The arena in which each unit's own warps hold its memory, if there is one.
  u32 bytes_a_warp = 0;
  for (const need each : needs) {
    bytes_a_warp = larger(bytes_a_warp, divide_up<u32>(slab_pages(limits, each.bytes) * page_bytes, each.warps));
  }
  const route way{.by_width = found.widths_differ(),
                  .arena_pages = smaller(arena_pages_for(limits, bytes_a_warp), limits.arena_pages)};

  auto plan = std::make_shared<plan_state>(owner.shared_from_this(), image.bytes().size());
  plan->units = {unit_form::graph, 0, units.count, found.most, plan->memory.data(), way};
  owner.fill(plan->memory.data(), image.bytes().data(), image.bytes().size());
  upload_bundles(*plan, units);
  return plan;
} catch (const std::bad_alloc&) {
  throw error{text("out of host memory while laying out ", units.count, " units and ", edges.size(), " edges")};
}

}  // namespace warploom::detail
