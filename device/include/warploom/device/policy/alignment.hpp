// A task's `alignment`. Slabs start at any page, so its units get the padding that the worst of those needs.
#pragma once

#include <type_traits>

#include <warploom/device/layout/geometry.hpp>

namespace warploom::detail {

/// A field of that name is the task's own. GCC makes it an error to ask whether one is a constant.
template <class Task>
concept states_alignment = !requires { requires std::is_member_pointer_v<decltype(&Task::alignment)>; } &&
                           requires { typename std::integral_constant<std::size_t, Task::alignment>; };

template <class Task>
constexpr std::size_t stated_alignment() {
  if constexpr (states_alignment<Task>) {
    return Task::alignment;
  } else {
    return 1;
  }
}

template <class Task>
inline constexpr u32 alignment_of = larger<std::size_t>(stated_alignment<Task>(), page_bytes);

template <class Task>
inline constexpr u32 padding_of = alignment_of<Task> - page_bytes;

/// What the runtime reserves for a unit that asks for this.
template <class Task>
WARPLOOM_FN demand padded(demand asked) {
  if constexpr (padding_of<Task> != 0) asked.shared_bytes += padding_of<Task>;
  return asked;
}

}  // namespace warploom::detail
