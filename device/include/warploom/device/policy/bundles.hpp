// How narrow units are bundled, and how they divide their bundle's memory.
#pragma once

#include <warploom/device/layout/bundle.hpp>
#include <warploom/device/policy/alignment.hpp>

namespace warploom::detail {

/// Only a static constant counts, and no field or function of that name.
template <class Task>
concept states_threads = std::is_pointer_v<decltype(&Task::threads)> &&
                         requires { typename std::integral_constant<std::size_t, Task::threads>; };

/// A `threads` of a warp or more is left to the task, which may well keep its block's size under that name.
template <class Task>
constexpr u32 stated_lanes() {
  if constexpr (states_threads<Task>) {
    return static_cast<u32>(smaller<std::size_t>(Task::threads, warp_size));
  } else {
    return warp_size;
  }
}

/// The lanes of each of its warps that a unit has.
template <class Task>
inline constexpr u32 lanes_of = stated_lanes<Task>();

template <class Task>
inline constexpr bool narrow_task = lanes_of<Task> != warp_size;

/// What a narrow unit's memory is aligned to, unless its task asks for more.
inline constexpr u32 least_alignment = 16;

/// Units start at multiples of this, which is at least a word for each thread.
template <class Task>
inline constexpr u32 grain_of = larger<u32>(larger(least_alignment, 4 * lanes_of<Task>), stated_alignment<Task>());

/// From the start of a unit's memory to that of the next. An odd number of grains keeps them in different banks.
template <class Task>
WARPLOOM_FN u32 stride_of(u32 bytes) {
  constexpr u32 grain = grain_of<Task>;
  return bytes == 0 ? 0 : (divide_up(bytes, grain) | u32{grain < page_bytes}) * grain;
}

/// A bundle takes at most a warp's part of the arena, so that it can go direct, unless one unit needs more. With
/// `alone`, as in checked mode, each unit has a warp and exactly its own bytes.
template <class Task>
WARPLOOM_FN bundle_header plan_bundles(const geometry& limits, u32 units, bool alone = false) {
  constexpr u32 padding = padding_of<Task>;
  const u32 part = smaller(limits.part_pages() * page_bytes, limits.max_shared_bytes);
  const bool shares_warps = !alone && limits.guard == 0;
  return {.count = units,
          .largest_bytes = larger(limits.max_shared_bytes, padding) - padding,
          .round_pages = static_cast<u16>(shares_warps ? (larger(part, padding) - padding) / page_bytes : 0),
          .shift = static_cast<u8>(shares_warps ? highest_bit(warp_size / lanes_of<Task>) : 0)};
}

/// A narrow unit's bytes, or `impossible_bytes` if it cannot run.
WARPLOOM_FN u32 narrow_bytes(const bundle_header& bundles, const demand& asked) {
  const u32 warps = asked.warps;
  const bool is_narrow = warps == 1 || warps == static_cast<u32>(auto_warps);
  return is_narrow && asked.shared_bytes <= bundles.largest_bytes ? static_cast<u32>(asked.shared_bytes)
                                                                  : impossible_bytes;
}

/// Adds up a bundle's demand from those of its units.
template <class Task>
class bundle_demand {
 public:
  /// Units that cannot run count for nothing.
  WARPLOOM_FN void add(u32 bytes, float cost, u32 units = 1) {
    if (bytes == impossible_bytes) return;
    strides_ += units * stride_of<Task>(bytes);
    largest_ = larger(largest_, bytes);
    cost_ = larger(cost_, cost);
  }

  WARPLOOM_FN demand total(const bundle_header& bundles) const {
    return {.shared_bytes = larger(largest_, smaller(strides_, bundles.round_pages * page_bytes)), .cost = cost_};
  }

 private:
  u32 strides_ = 0;
  u32 largest_ = 0;
  float cost_ = 0;
};

}  // namespace warploom::detail
