// Binning on the host: a counting sort of units whose needs are known.
#pragma once

#include <span>

#include <warploom/device/layout/record.hpp>
#include <warploom/device/policy/bins.hpp>
#include <warploom/host/survey.hpp>

namespace warploom::detail {

/// Units on the host, with their needs.
struct measured_units {
  std::span<const need> needs;
  const std::byte* units;  ///< null if each unit is its own index
  std::size_t unit_bytes;
};

/// Writes an entry for each unit, in submission order, and leaves `gap` bytes before each.
void list_entries(const measured_units& source, std::byte* entries, std::size_t gap = 0);

/// Writes the queue table, then an entry for each unit, sorted into the queues. `blocks` are expected to run them.
void bin_entries(const geometry& sizes, const measured_units& source, need most, route way, u32 blocks,
                 std::byte* table_and_entries);

}  // namespace warploom::detail
