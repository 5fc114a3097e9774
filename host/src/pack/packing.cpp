#include "pack/packing.hpp"

#include <algorithm>
#include <array>

#include <warploom/device/layout/graph.hpp>
#include <warploom/device/layout/staging.hpp>
#include <warploom/host/binning.hpp>

#include "pack/bundles.hpp"
#include "support/text.hpp"

namespace warploom::detail {
namespace {

/// Puts `more` after the task.
template <class More>
void append(record& batch, const More& more) {
  std::memcpy(batch.payload + batch.header.task_bytes(), &more, sizeof more);
  batch.header.payload_bytes = batch.header.task_bytes() + sizeof more;
}

ready_units write_entries(const geometry& sizes, const measured_units& source, need most, route way, u32 blocks,
                          std::byte* to) {
  way.sorted ? bin_entries(sizes, source, most, way, blocks, to) : list_entries(source, to);
  const auto count = static_cast<u32>(source.needs.size());
  ready_units written{way.sorted ? unit_form::binned : unit_form::listed, 0, count, most, to, way};
  if (!way.direct || !way.by_width || count > most_dealt_units) return written;
  std::array<queue_bounds, crew_queues> table;
  std::memcpy(table.data(), to, sizeof table);
  std::ranges::transform(table, written.widths.ends, &queue_bounds::end);
  return written;
}

std::size_t binned_bytes(u32 count, u32 unit_size) { return queue_table_bytes + count * entry_bytes(unit_size); }

}  // namespace

packed_batch::packed_batch(const task_bytes& task) {
  const auto padded = static_cast<u32>(align_up(task.size, 16));
  batch.header = {.payload_bytes = padded,
                  .task_blocks = padded / 16,
                  .entry_bytes = static_cast<u8>(entry_bytes(task.unit_size)),
                  .type = task.type,
                  .flags = task.spawns ? u8{0} : u8{batch_flag::self_contained}};
  std::memset(batch.after, 0, sizeof batch.after);
  std::memset(batch.payload, 0, larger<std::size_t>(padded, doorbell::express_payload_bytes));
  if (task.size != 0) std::memcpy(batch.payload, task.data, task.size);
}

void packed_batch::describe(const ready_units& units) {
  batch_header& header = batch.header;
  header.count = units.count;
  header.most = units.most;
  header.units = units.data;
  header.form = units.form;
  header.flags |= units.flags | flags_of(units.way);
  work = workload_of(units, header.type);
  widths = units.widths;
  if (units.bundles) describe(*units.bundles);
  const auto* word = reinterpret_cast<const mapped_word<u32>*>(units.count_on_device);
  counter = bundles ? count_source{word, bundles->count, bundles->shift} : count_source{word, units.count, 0};
  if (counter.word != nullptr) append(batch, counter);
}

void packed_batch::describe(const bundle_header& narrow) {
  bundles = narrow;
  std::memcpy(batch.payload, &narrow, sizeof narrow);
}

census packed_batch::units_by_width() const {
  const batch_header& header = batch.header;
  if (binned_on_device(header.form)) return {};
  return header.has(batch_flag::widths_differ) ? census::of(widths) : census::of_even(header.count, header.most.warps);
}

void packed_batch::set_deal(deal cut) {
  batch.header.pieces = cut.pieces;
  batch.header.round = cut.round;
  if (cut.pieces != 0 && batch.header.has(batch_flag::widths_differ)) append(batch, widths);
}

void packed_batch::start_after(std::span<const u32> sequences) {
  std::ranges::copy(sequences, batch.after);
  batch.header.after_count = sequences.size();
}

void pack_few(packed_batch& packed, memory_cache& cache, const geometry& sizes, const host_units& units,
              u32 unit_size) {
  std::array<need, most_binned_on_host> needs;
  const survey found = take_survey(sizes, units, needs.data());
  stage_bundles(packed, cache, units);
  const measured_units source{{needs.data(), units.count}, static_cast<const std::byte*>(units.data), unit_size};
  batch_header& header = packed.batch.header;
  const std::size_t inlined_bytes = header.task_bytes() + units.count * entry_bytes(unit_size);
  const route way = choose_route(sizes, found, units.spawns);
  // With a block for each unit, their order does not matter. But crews need a queue for each width.
  const bool needs_queues = way.sorted && (units.count > sizes.blocks || (way.direct && way.by_width));
  if (inlined_bytes <= sizeof packed.batch.payload && !needs_queues) {
    list_entries(source, packed.batch.payload + header.task_bytes());
    header.payload_bytes = inlined_bytes;
    packed.describe({unit_form::inlined, 0, units.count, found.most, nullptr, way});
    return;
  }
  packed.staging = cache.take(memory_kind::mapped, binned_bytes(units.count, unit_size));
  packed.describe(write_entries(sizes, source, found.most, way, sizes.blocks, packed.staging.data()));
}

void reserve_scratch(packed_batch& packed, memory_cache& cache) {
  batch_header& header = packed.batch.header;
  const bool is_graph = header.form == unit_form::graph;
  if (!(is_graph || binned_on_device(header.form)) || header.count == 0) return;
  packed.scratch = cache.take(memory_kind::device,
                              is_graph ? graph_state::bytes(header.count)
                                       : binning_scratch::bytes(header.count, header.entry_bytes, header.flags));
  header.scratch = packed.scratch.data();
}

std::shared_ptr<const plan_state> build_plan(engine& owner, const shape_policy& shapes, const task_bytes& task,
                                             const host_units& units) try {
  const u32 unit_size = task.unit_size;
  std::vector<need> needs(units.count);
  const survey found = take_survey(owner.sizes(), units, needs.data());
  std::vector<std::byte> entries(binned_bytes(units.count, unit_size));
  auto plan = std::make_shared<plan_state>(owner.shared_from_this(), entries.size());
  // A plan is sorted even if every order would fit: larger units tend to take longer, and should start first.
  route way = choose_route(owner.sizes(), found, units.spawns);
  way.sorted = !found.uniform();
  const bool dense = shapes.best_for({units.count, way.arena_pages, way.direct, task.type}).dense;
  const measured_units source{needs, static_cast<const std::byte*>(units.data), unit_size};
  const u32 blocks = owner.sizes().blocks * (dense ? 2 : 1);
  plan->units = write_entries(owner.sizes(), source, found.most, way, blocks, entries.data());
  plan->units.data = plan->memory.data();
  owner.fill(plan->memory.data(), entries.data(), entries.size());
  upload_bundles(*plan, units);
  return plan;
} catch (const std::bad_alloc&) {
  throw error{text("out of host memory while binning ", units.count, " units")};
}

}  // namespace warploom::detail
