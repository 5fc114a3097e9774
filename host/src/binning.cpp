#include <array>
#include <bit>
#include <utility>

#include <warploom/host/binning.hpp>
#include <warploom/host/error.hpp>

#include "log.hpp"

namespace warploom::detail {
namespace {

void write_entry(const measured_units& source, u32 index, std::byte* entry) {
  const entry_header header = entry_header::of(index, source.needs[index]);
  std::memcpy(entry, &header, sizeof header);
  source.copy_unit(entry + sizeof header, index);
}

}  // namespace

void measured_units::copy_unit(std::byte* to, u64 index) const {
  static_assert(std::endian::native == std::endian::little, "an index is narrowed by taking its first bytes");
  std::memcpy(to, units != nullptr ? static_cast<const void*>(units + index * unit_bytes) : &index, unit_bytes);
}

void list_entries(const measured_units& source, std::byte* entries) {
  for (u32 index = 0; index < source.needs.size(); ++index) {
    write_entry(source, index, entries + index * entry_bytes(source.unit_bytes));
  }
}

void bin_entries(const sizing& sizes, const measured_units& source, need most, std::byte* table_and_entries) {
  std::array<u32, sort_keys> starts{};
  u32 occupied = 0;
  for (const need each : source.needs) {
    const u32 key = sort_key(sizes, each, most.cost);
    ++starts[key];
    occupied |= bit(key / size_classes);
  }

  std::array<queue_bounds, queue_count> table{};
  u32 total = 0;
  for (u32 queue = 0; queue < queue_count; ++queue) {
    const u32 queue_start = total;
    for (u32 key = queue * size_classes; has_bit(occupied, queue) && key < (queue + 1) * size_classes; ++key) {
      if (total == queue_start) table[queue].most = queue_shape(sizes, key, most.warps);
      total += std::exchange(starts[key], total);
    }
    table[queue].end = total;
  }
  std::memcpy(table_and_entries, table.data(), queue_table_bytes);

  std::byte* entries = table_and_entries + queue_table_bytes;
  for (u32 index = 0; index < source.needs.size(); ++index) {
    const u32 place = starts[sort_key(sizes, source.needs[index], most.cost)]++;
    write_entry(source, index, entries + place * entry_bytes(source.unit_bytes));
  }
}

void check_demand(const sizing& sizes, std::size_t byte_limit, bool may_spill, std::optional<std::size_t> unit,
                  const demand& asked) {
  const auto name = [&] { return unit ? text("unit ", *unit) : "device_units::most"; };
  const unsigned warps = asked.warps;
  const std::size_t bytes = asked.shared_bytes;
  if (warps == any_number<unsigned>::out_of_range || bytes == any_number<std::size_t>::out_of_range) {
    throw error{text(name(), " needs a negative or absurd number of warps or bytes")};
  }
  if (warps != auto_warps && (warps == 0 || warps > sizes.max_warps)) {
    throw error{text(name(), " needs ", warps, " warps, and the limit is 1 to ", sizes.max_warps)};
  }
  if (bytes > byte_limit) {
    throw error{text(name(), " needs ", bytes, " bytes of shared memory, and the limit is ", byte_limit,
                     may_spill ? "; raise options::spill_bytes" : "; a task with may_spill can go beyond it")};
  }
}

}  // namespace warploom::detail
