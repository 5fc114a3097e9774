// Binning on the host: a pass over the units' demands, and the counting sort.
#pragma once

#include <cstring>
#include <optional>
#include <span>

#include <warploom/device/record.hpp>

namespace warploom::detail {

struct survey {
  need most{0, 0, 1};  ///< each field is the largest over the units
  bool needs_differ = false;
  bool costs_differ = false;

  bool worth_sorting(const sizing& sizes) const { return costs_differ || (needs_differ && !always_fits(sizes, most)); }
};

/// Resolves `demand_of(index)` for each unit, and hands the result to `keep(index, need)`.
template <class DemandOf, class Keep>
survey take_survey(const sizing sizes, u32 count, DemandOf demand_of, Keep keep) {
  // Plain reductions on locals, so that the compiler can vectorise the loop or, for a constant demand, drop it.
  i32 bytes = 0;
  i32 warps = 1;
  i32 cost = 0;
  u32 shape_changes = 0;
  u32 cost_changes = 0;
  const need first = count != 0 ? resolve(sizes, demand_of(0), count) : need{};
  for (std::size_t index = 0; index < count; ++index) {
    const need each = resolve(sizes, demand_of(index), count);
    keep(index, each);
    bytes = larger(bytes, static_cast<i32>(each.bytes));
    warps = larger<i32>(warps, each.warps);
    cost = larger<i32>(cost, each.cost);
    shape_changes |= (each.bytes ^ first.bytes) | static_cast<u32>(each.warps ^ first.warps);
    cost_changes |= static_cast<u32>(each.cost ^ first.cost);
  }
  return {{static_cast<u32>(bytes), static_cast<u16>(cost), static_cast<u16>(warps)},
          shape_changes != 0,
          cost_changes != 0};
}

/// Units on the host, with their needs.
struct measured_units {
  std::span<const need> needs;
  const std::byte* units;  ///< null if each unit is its own index
  std::size_t unit_bytes;

  /// Writes unit `index`.
  void copy_unit(std::byte* to, u64 index) const;
};

/// Writes an entry for each unit, in submission order.
void list_entries(const measured_units& source, std::byte* entries);

/// Writes the queue table, then an entry for each unit, sorted into the queues.
void bin_entries(const sizing& sizes, const measured_units& source, need most, std::byte* table_and_entries);

/// Throws an error that names the unit and the limit, if its demand is beyond one. No `unit` means
/// `device_units::most`.
void check_demand(const sizing& sizes, std::size_t byte_limit, bool may_spill, std::optional<std::size_t> unit,
                  const demand& asked);

}  // namespace warploom::detail
