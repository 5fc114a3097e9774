#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include <warploom/host/error.hpp>
#include <warploom/host/survey.hpp>

#include "support/text.hpp"

namespace warploom::detail {
namespace {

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

#ifdef WARPLOOM_X86
WARPLOOM_AVX2 extremes scan_extremes_avx2(std::span<const rough_need> needs) { return scan_extremes(needs); }
#endif

extremes find_extremes(std::span<const rough_need> needs) {
#ifdef WARPLOOM_X86
  if (has_avx2()) return scan_extremes_avx2(needs);
#endif
  return scan_extremes(needs);
}

/// Rewrites each need as one word. Otherwise the compiler stores only the halves that change, one at a time.
[[gnu::always_inline]] inline void widen_each(automatic_widths width_of, std::span<rough_need> needs) {
  for (rough_need& each : needs) {
    auto word = same_bits<u64>(each);
    word ^= u64{width_of(static_cast<u32>(word)) ^ rough_need::asks_for_auto} << 48;
    std::memcpy(&each, &word, sizeof word);
  }
}

#ifdef WARPLOOM_X86
WARPLOOM_AVX2 void widen_each_avx2(automatic_widths width_of, std::span<rough_need> needs) {
  widen_each(width_of, needs);
}
WARPLOOM_AVX512 void widen_each_avx512(automatic_widths width_of, std::span<rough_need> needs) {
  widen_each(width_of, needs);
}
#endif

/// Gives each its automatic width.
void widen(automatic_widths width_of, std::span<rough_need> needs) {
#ifdef WARPLOOM_X86
  if (has_avx512()) return widen_each_avx512(width_of, needs);
  if (has_avx2()) return widen_each_avx2(width_of, needs);
#endif
  widen_each(width_of, needs);
}

/// Adds what `found` says of widths, and returns the most bytes that a warp gets. It has no integer division, so that
/// it is vectorised. A float holds any size that fits an arena exactly.
u32 weigh_widths(std::span<const rough_need> needs, survey& found) {
  u32 odd = 0;
  u32 warps = 0;
  i32 most = 0;
  for (const rough_need& each : needs) {
    const u32 width = each.cost_and_warps >> 16;
    odd |= width & (width - 1);
    warps += width;
    most = larger(most, same_bits<i32>(static_cast<float>(static_cast<i32>(each.bytes)) /
                                       static_cast<float>(static_cast<i32>(width))));
  }
  found.odd_widths = found.odd_widths || odd != 0;
  found.warps += warps;
  return static_cast<u32>(std::ceil(same_bits<float>(most)));
}

bool may_ask_for(const geometry& sizes, unsigned warps) {
  return warps == auto_warps || (warps != 0 && warps <= sizes.max_warps);
}

}  // namespace

std::span<const std::byte> surveyor::measure(u32 first) {
  const std::span<rough_need> rough{buffer_.data(), smaller(stretch, units_.count - first)};
  units_.list(units_.context, first, rough);
  extremes seen = find_extremes(rough);
  u32 bytes_a_warp = 0;
  if (seen.least_warps == rough_need::asks_for_auto) {
    widen(automatic_, rough);
    seen.least_warps = automatic_(seen.least_bytes);
    seen.most_warps = automatic_(seen.most_bytes);
    bytes_a_warp = automatic_.most_a_warp(seen.most_bytes);
  } else if (seen.least_warps != 0 && seen.most_warps <= sizes_.max_warps) {
    found_.chosen_widths = found_.chosen_widths || seen.most_warps > 1;
    bytes_a_warp = seen.most_warps > 1 ? weigh_widths(rough, found_) : seen.most_bytes;
  } else {
    for (rough_need& each : rough) {
      const need asked = std::bit_cast<need>(each);
      const bool automatic = asked.warps == rough_need::asks_for_auto;
      const u32 warps = automatic ? automatic_(asked.bytes) : asked.warps;
      const need resolved = resolve(sizes_, {asked.bytes, warps, cost_of(asked.cost)}, units_.count);
      found_.chosen_widths = found_.chosen_widths || (!automatic && warps > 1);
      each = std::bit_cast<rough_need>(resolved);
    }
    seen = find_extremes(rough);
    bytes_a_warp = weigh_widths(rough, found_);
  }
  found_.bytes_a_warp = larger(found_.bytes_a_warp, bytes_a_warp);
  need& least = found_.least;
  need& most = found_.most;
  least = {smaller(least.bytes, seen.least_bytes), smaller(least.cost, static_cast<u16>(seen.least_cost)),
           smaller(least.warps, static_cast<u16>(seen.least_warps))};
  most = {larger(most.bytes, seen.most_bytes), larger(most.cost, static_cast<u16>(seen.most_cost)),
          larger(most.warps, static_cast<u16>(seen.most_warps))};
  return std::as_bytes(rough);
}

survey surveyor::finish() const {
  units_.check(units_.context, found_.most);
  return found_;
}

survey take_survey(const geometry& sizes, const host_units& units, need* needs) {
  return take_survey(sizes, units, {sizes, larger(units.count, 1U)}, needs);
}

survey take_survey(const geometry& sizes, const host_units& units, automatic_widths widths, need* needs) {
  surveyor pass{sizes, units, widths};
  for (u32 first = 0; first < units.count; first += surveyor::stretch) {
    const std::span<const std::byte> measured = pass.measure(first);
    std::memcpy(needs + first, measured.data(), measured.size());
  }
  return pass.finish();
}

void check_demand(const geometry& sizes, std::size_t byte_limit, u32 padding, bool may_spill, std::size_t unit,
                  const demand& asked) {
  const unsigned warps = asked.warps;
  const std::size_t bytes = asked.shared_bytes;
  if (warps == any_number<unsigned>::out_of_range || bytes == any_number<std::size_t>::out_of_range) {
    throw error{text("unit ", unit, " needs a negative or absurd number of warps or bytes")};
  }
  if (!may_ask_for(sizes, warps)) {
    throw error{text("unit ", unit, " needs ", warps, " warps, and the limit is 1 to ", sizes.max_warps)};
  }
  if (padding > byte_limit || bytes > byte_limit - padding) {
    const char* remedy = "; a task with may_spill can go beyond it";
    if (sizes.pinned != 0) remedy = "; raise options::arena_bytes, or give the task may_spill";
    if (may_spill) remedy = "; raise options::spill_bytes";
    const std::string padded = padding != 0 ? text(" and ", padding, " for its alignment") : "";
    throw error{text("unit ", unit, " needs ", bytes, " bytes of shared memory", padded, ", and the limit is ",
                     byte_limit, remedy)};
  }
}

demand within_limits(const geometry& sizes, std::size_t byte_limit, demand bound) {
  if (!may_ask_for(sizes, bound.warps)) bound.warps = sizes.max_warps;
  bound.shared_bytes = smaller<std::size_t>(bound.shared_bytes, byte_limit);
  return bound;
}

}  // namespace warploom::detail
