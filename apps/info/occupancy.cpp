#include "info/occupancy.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

#include "common/command_line.hpp"

namespace warploom::info {
namespace {

/// The hardware and Warploom both hand out shared memory in pieces of this size.
constexpr std::uint64_t granule = 128;

std::uint64_t rounded(std::uint64_t bytes) { return (bytes + granule - 1) / granule * granule; }

std::uint64_t largest(std::span<const unit_size> sizes) { return std::ranges::max(sizes, {}, &unit_size::bytes).bytes; }

}  // namespace

unit_size parse_unit_size(std::string_view text) {
  const std::regex form{R"((\d{1,9}(?:\.\d{1,9})?)(?:([km])i?)?b?(?:x([1-9]\d{0,11}))?)", std::regex::icase};
  const std::string word{text};
  std::smatch parts;
  if (!std::regex_match(word, parts, form)) {
    throw app::usage_error("'" + word + "' is not a size such as 512, 1.5K or, for 100 units of it, 48Kx100");
  }
  const double scale = !parts[2].matched ? 1 : std::tolower(*parts[2].first) == 'k' ? 1 << 10 : 1 << 20;
  return {.bytes = static_cast<std::uint64_t>(std::ceil(std::stod(parts[1]) * scale)),
          .count = parts[3].matched ? std::stoull(parts[3]) : 1};
}

double units_with_max_size_launch(const sm_limits& sm, std::span<const unit_size> sizes, unsigned warps) {
  if (largest(sizes) > sm.block_bytes) return 0;
  const std::uint64_t block_bytes = std::max(rounded(largest(sizes) + sm.reserved_bytes), granule);
  return static_cast<double>(std::min<std::uint64_t>({sm.sm_bytes / block_bytes, sm.blocks, sm.warps / warps}));
}

double units_with_warploom(const arena_limits& arena, std::span<const unit_size> sizes, unsigned warps) {
  if (largest(sizes) > arena.bytes || warps > arena.warps) return 0;
  double units = 0;
  double bytes = 0;
  std::uint64_t smallest = arena.bytes;
  for (const unit_size size : sizes) {
    units += static_cast<double>(size.count);
    bytes += static_cast<double>(size.count) * static_cast<double>(rounded(size.bytes));
    smallest = std::min(smallest, rounded(size.bytes));
  }
  const unsigned groups = arena.warps / warps;
  if (bytes == 0) return groups;
  const std::uint64_t slabs = arena.bytes / std::max<std::uint64_t>(smallest, 1);
  return std::min(static_cast<double>(std::min<std::uint64_t>(groups, slabs)),
                  static_cast<double>(arena.bytes) * units / bytes);
}

}  // namespace warploom::info
