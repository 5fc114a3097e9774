#include <warploom/host/engine.hpp>

namespace warploom::detail {

route choose_route(const geometry& limits, const survey& found, bool spawns) {
  const bool spills = found.most.bytes > limits.max_shared_bytes;
  const u32 pages = spills ? most_arena_pages : arena_pages_for(limits, found.bytes_a_warp);
  const bool is_long = found.warps >= 2 * u64{limits.resident_warps()};
  const bool has_queues = !found.widths_differ() || !found.chosen_widths || (is_long && !found.odd_widths);
  const bool direct = !spawns && has_queues && pages <= limits.arena_pages && limits.always_places == 0;
  return {
      .direct = direct,
      .sorted = found.costs_differ() || found.widths_differ() || (found.bytes_differ() && pages > limits.arena_pages),
      .by_width = found.widths_differ(),
      .arena_pages = direct ? pages : limits.arena_pages};
}

namespace {

/// The same for units in device memory, of which only a bound is known.
route guess_route(const geometry& limits, const demand& bound, need most, bool spawns) {
  const bool automatic = bound.warps == static_cast<unsigned>(auto_warps);
  const bool unset = bound.shared_bytes == 0;  // or likely to be
  survey assumed = survey::of(most);
  assumed.least = {0, 0, 1};
  assumed.chosen_widths = !automatic;
  if (automatic) assumed.bytes_a_warp = automatic_widths{limits, 1}.most_a_warp(most.bytes);
  if (automatic && unset) assumed.most.warps = static_cast<u16>(bit(highest_bit(limits.max_warps)));
  route way = choose_route(limits, assumed, spawns);
  if (unset) way.arena_pages = limits.arena_pages;
  return way;
}

}  // namespace

ready_units guess_units(const geometry& limits, std::size_t byte_limit, bool spawns, const unmeasured_units& units) {
  if (reinterpret_cast<std::uintptr_t>(units.count_on_device) % alignof(u32) != 0) {
    throw error{"count_on_device is not aligned to 4 bytes"};
  }
  const demand bound = within_limits(limits, byte_limit, units.most);
  // Few units are the widest.
  need most = resolve(limits, bound, units.count_on_device != nullptr ? 1 : larger(units.count, 1U));
  most.bytes = larger(most.bytes, 1U);  // a crew that expected none would not keep its memory from others
  return {.form = unit_form::raw,
          .flags = units.data == nullptr ? u8{batch_flag::numbered} : u8{0},
          .count = units.count,
          .most = most,
          .data = static_cast<const std::byte*>(units.data),
          .way = guess_route(limits, bound, most, spawns),
          .count_on_device = units.count_on_device};
}

}  // namespace warploom::detail
