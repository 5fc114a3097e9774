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
  static_assert(std::endian::native == std::endian::little, "an index is narrowed by taking its first bytes");
  const u64 own_index = index;
  const void* unit =
      source.units != nullptr ? static_cast<const void*>(source.units + own_index * source.unit_bytes) : &own_index;
  std::memcpy(entry + sizeof header, unit, source.unit_bytes);
}

struct extremes {
  u32 least_bytes, most_bytes, least_cost, most_cost, least_warps, most_warps;
};

/// Takes four needs at a time, both as words and as halves, since the compiler does not find that by itself.
[[gnu::always_inline]] inline extremes scan_extremes(std::span<const rough_need> needs) {
  using words [[gnu::vector_size(32)]] = u32;
  using halves [[gnu::vector_size(32)]] = u16;
  words least_words = ~words{};
  words most_words{};
  halves least_halves = ~halves{};
  halves most_halves{};
  const auto add = [&](const rough_need* four) __attribute__((always_inline)) {
    words as_words;
    halves as_halves;
    std::memcpy(&as_words, four, sizeof as_words);
    std::memcpy(&as_halves, four, sizeof as_halves);
    least_words = as_words < least_words ? as_words : least_words;
    most_words = as_words > most_words ? as_words : most_words;
    least_halves = as_halves < least_halves ? as_halves : least_halves;
    most_halves = as_halves > most_halves ? as_halves : most_halves;
  };
  const std::size_t last = needs.size() - 1;
  for (std::size_t at = 0; at + 4 <= last; at += 4) add(&needs[at]);
  const std::array tail{needs[last], needs[last - smaller<std::size_t>(last, 1)],
                        needs[last - smaller<std::size_t>(last, 2)], needs[last - smaller<std::size_t>(last, 3)]};
  add(tail.data());

  extremes seen{~0U, 0, ~0U, 0, ~0U, 0};
  for (int at = 0; at < 4; ++at) {
    seen = {smaller(seen.least_bytes, least_words[2 * at]),
            larger(seen.most_bytes, most_words[2 * at]),
            smaller<u32>(seen.least_cost, least_halves[4 * at + 2]),
            larger<u32>(seen.most_cost, most_halves[4 * at + 2]),
            smaller<u32>(seen.least_warps, least_halves[4 * at + 3]),
            larger<u32>(seen.most_warps, most_halves[4 * at + 3])};
  }
  return seen;
}

#ifdef __x86_64__
[[gnu::target("avx2")]] extremes scan_extremes_avx2(std::span<const rough_need> needs) { return scan_extremes(needs); }
#endif

extremes find_extremes(std::span<const rough_need> needs) {
#ifdef __x86_64__
  if (has_avx2()) return scan_extremes_avx2(needs);
#endif
  return scan_extremes(needs);
}

}  // namespace

void list_entries(const measured_units& source, std::byte* entries) {
  for (u32 index = 0; index < source.needs.size(); ++index) {
    write_entry(source, index, entries + index * entry_bytes(source.unit_bytes));
  }
}

#ifdef __x86_64__
bool has_avx2() { return __builtin_cpu_supports("avx2"); }
#endif

void settle_needs(const sizing& sizes, u32 count, std::span<rough_need> rough, need first, survey& found, need* needs) {
  extremes seen = find_extremes(rough);
  if (seen.least_warps == 0 || seen.most_warps > sizes.max_warps) {
    for (rough_need& each : rough) {
      const need asked = std::bit_cast<need>(each);
      const unsigned warps = asked.warps == 0xffff ? auto_warps : asked.warps;
      each = std::bit_cast<rough_need>(resolve(sizes, {asked.bytes, warps, cost_of(asked.cost)}, count));
    }
    seen = find_extremes(rough);
  }
  std::memcpy(needs, rough.data(), rough.size_bytes());
  found.most = {larger(found.most.bytes, seen.most_bytes), larger(found.most.cost, static_cast<u16>(seen.most_cost)),
                larger(found.most.warps, static_cast<u16>(seen.most_warps))};
  found.bytes_differ |= seen.least_bytes != first.bytes || seen.most_bytes != first.bytes;
  found.costs_differ |= seen.least_cost != first.cost || seen.most_cost != first.cost;
  found.widths_differ |= seen.least_warps != first.warps || seen.most_warps != first.warps;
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
