#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include <warploom/device/policy/shares.hpp>
#include <warploom/host/binning.hpp>

namespace warploom::detail {
namespace {

void write_entry(const measured_units& source, u32 index, std::byte* entry) {
  const entry_header header = entry_header::of(index, source.needs[index]);
  std::memcpy(entry, &header, sizeof header);
  static_assert(std::endian::native == std::endian::little, "an index is narrowed by taking its first bytes");
  const u64 own_index = index;
  const void* unit =
      source.units != nullptr ? static_cast<const void*>(source.units + own_index * source.unit_bytes) : &own_index;
  std::memcpy(entry + sizeof header, unit, source.unit_bytes);
}

}  // namespace

void list_entries(const measured_units& source, std::byte* entries, std::size_t gap) {
  for (u32 index = 0; index < source.needs.size(); ++index) {
    write_entry(source, index, entries + gap + index * (gap + entry_bytes(source.unit_bytes)));
  }
}

void bin_entries(const geometry& sizes, const measured_units& source, need most, route way, u32 blocks,
                 std::byte* table_and_entries) {
  const bins scheme{sizes, static_cast<u32>(source.needs.size()), most, way};
  u32 starts[queue_count][cost_levels] = {};  // within the queue
  std::array<need, queue_count> largest{};    // tighter than the bins' own bounds
  for (const need each : source.needs) {
    const u32 key = scheme.key(each);
    ++starts[key / cost_levels][key % cost_levels];
    need& bound = largest[key / cost_levels];
    bound = {larger(bound.bytes, each.bytes), 0, larger(bound.warps, each.warps)};
  }

  std::array<queue_bounds, queue_count> table{};
  std::array<u32, queue_count> queue_starts{};
  std::array<queue_extent, crew_queues> extents{};
  u32 work = 0;
  for (u32 queue = 0, end = 0; queue < queue_count; ++queue) {
    const queue_total total = largest[queue].warps != 0 ? scheme.lay_out(starts[queue]) : queue_total{};
    const footprint bound = footprint::of(slab_pages(sizes, largest[queue].bytes), largest[queue].warps);
    queue_starts[queue] = std::exchange(end, end + total.units);
    table[queue] = {end, queue_traits::of(bound, total.mean_cost)};
    if (!way.direct || total.units == 0) continue;
    extents[queue] = {.work_before = work, .units = total.units, .width = largest[queue].warps};
    work += work_of(total.units, largest[queue].warps);
  }
  std::array<first_deal::hands, queue_count> cards{};
  for (u32 queue = 0; queue < crew_queues; ++queue) {
    extents[queue].batch_work = work;
    if (extents[queue].units != 0)
      cards[queue] = first_deal{first_blocks(blocks), sizes.block_warps, extents[queue]}.cards();
  }
  std::memcpy(table_and_entries, table.data(), queue_table_bytes);

  std::byte* entries = table_and_entries + queue_table_bytes;
  for (u32 index = 0; index < source.needs.size(); ++index) {
    const u32 key = scheme.key(source.needs[index]);
    const u32 queue = key / cost_levels;
    const u32 place = cards[queue].place(starts[queue][key % cost_levels]++);
    write_entry(source, index, entries + (queue_starts[queue] + place) * entry_bytes(source.unit_bytes));
  }
}

}  // namespace warploom::detail
