#include <array>
#include <bit>
#include <cstring>
#include <utility>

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

void list_entries(const measured_units& source, std::byte* entries) {
  for (u32 index = 0; index < source.needs.size(); ++index) {
    write_entry(source, index, entries + index * entry_bytes(source.unit_bytes));
  }
}

void bin_entries(const sizing& sizes, const measured_units& source, const survey& found, std::byte* table_and_entries) {
  const bins scheme{sizes, found.most, found.widths_differ};
  std::array<u32, sort_keys> starts{};
  std::array<need, queue_count> largest{};  // tighter than the bins' own bounds
  for (const need each : source.needs) {
    const u32 key = scheme.key(each);
    ++starts[key];
    need& most = largest[key / cost_levels];
    most = {larger(most.bytes, each.bytes), 0, larger(most.warps, each.warps)};
  }

  std::array<queue_bounds, queue_count> table{};
  u32 total = 0;
  for (u32 queue = 0; queue < queue_count; ++queue) {
    const u32 queue_start = total;
    float cost = 0;
    for (u32 level = 0; largest[queue].warps != 0 && level < cost_levels; ++level) {
      const u32 count = std::exchange(starts[queue * cost_levels + level], total);
      cost += static_cast<float>(count) * scheme.cost_at(level);
      total += count;
    }
    const shape most = shape::of(slab_pages(sizes, largest[queue].bytes), largest[queue].warps);
    table[queue] = {total, queue_traits::of(most, cost / static_cast<float>(larger(total - queue_start, 1U)))};
  }
  std::memcpy(table_and_entries, table.data(), queue_table_bytes);

  std::byte* entries = table_and_entries + queue_table_bytes;
  for (u32 index = 0; index < source.needs.size(); ++index) {
    write_entry(source, index, entries + starts[scheme.key(source.needs[index])]++ * entry_bytes(source.unit_bytes));
  }
}

}  // namespace warploom::detail
