// A narrow task as the worker sees it: one whose unit is the number of a bundle.
#pragma once

#include <warploom/device/base/copies.cuh>
#include <warploom/device/task/traits.hpp>

namespace warploom::detail {

template <class Task>
struct same_alignment {};

template <states_alignment Task>
struct same_alignment<Task> {
  static constexpr std::size_t alignment = Task::alignment;
};

template <class Task>
struct bundled : same_alignment<Task> {
  using unit = u32;
  static constexpr bool portable = portable_task<Task>;
  static constexpr u32 max_warps = max_warps_of<Task>();

  bundle_header bundles;
  Task task;

  WARPLOOM_FN typename Task::unit unit_at(u32 index) const {
    using narrow_unit = typename Task::unit;
    if constexpr (std::is_integral_v<narrow_unit>) {
      if (bundles.units == nullptr) return static_cast<narrow_unit>(index);
    }
    return fetch_arguments<narrow_unit, alignof(narrow_unit)>(bundles.units + std::size_t{index} * sizeof(narrow_unit));
  }

  /// What the host has measured stands, since `needs` may have read the host's memory, or other arguments.
  WARPLOOM_FN u32 bytes_at(u32 index, const typename Task::unit& each) const {
    if (bundles.bytes != nullptr) return fetch<u32>(bundles.bytes + index);
    if (bundles.even_bytes != bundle_header::ask_needs) return bundles.even_bytes;
    return narrow_bytes(bundles, task.needs(each));
  }

  /// For units that the device measures.
  WARPLOOM_FN demand needs(u32 bundle) const {
    const u32 first = bundle << bundles.shift;
    const u32 end = smaller(first + bit(bundles.shift), bundles.count);
    bundle_demand<Task> sum;
    for (u32 index = first; index < end; ++index) {
      const demand asked = task.needs(unit_at(index));
      sum.add(narrow_bytes(bundles, asked), asked.cost);
    }
    return sum.total(bundles);
  }
};

template <class Task>
inline constexpr bool is_bundled = false;

template <class Task>
inline constexpr bool is_bundled<bundled<Task>> = true;

/// What stands for a task in the worker's list.
template <class Task>
using scheduled = std::conditional_t<narrow_task<Task>, bundled<Task>, Task>;

}  // namespace warploom::detail
