// What a unit asks for.
#pragma once

#include <limits>
#include <type_traits>

#include <warploom/device/base/config.hpp>

namespace warploom {
namespace detail {

/// A `T` that any arithmetic type initialises without narrowing. A fractional count rounds up. A count that is negative
/// or too large becomes the largest `T`, which every limit check refuses.
template <class T>
class any_number {
 public:
  static constexpr T out_of_range = std::numeric_limits<T>::max();

  template <class From>
    requires std::is_arithmetic_v<From>
  WARPLOOM_FN constexpr any_number(From from) : value_{convert(from)} {}

  WARPLOOM_FN constexpr operator T() const { return value_; }

  WARPLOOM_FN constexpr any_number& operator+=(any_number more) {
    value_ = more.value_ > out_of_range - value_ ? out_of_range : value_ + more.value_;
    return *this;
  }

 private:
  template <class From>
  WARPLOOM_FN static constexpr T convert(From from) {
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(from);
    } else if constexpr (std::is_floating_point_v<From>) {
      if (!(from >= 0 && from < static_cast<From>(out_of_range))) return out_of_range;
      const auto whole = static_cast<T>(from);
      return static_cast<From>(whole) < from ? whole + 1 : whole;
    } else {
      if constexpr (std::is_signed_v<From>) {
        if (from < 0) return out_of_range;
      }
      return static_cast<T>(smaller<u64>(static_cast<u64>(from), out_of_range));
    }
  }

  T value_;
};

/// The most that a task's `alignment` can be.
inline constexpr std::size_t largest_alignment = 1024;

}  // namespace detail

/// As `demand::warps`: let the runtime pick a power of two, from the unit's share of the arena and the batch's size.
inline constexpr int auto_warps = std::numeric_limits<int>::max();

/// The most units in one batch, and in one `spawn_n`.
inline constexpr std::size_t max_units = (std::size_t{1} << 28) - 1;

/// What one unit needs. Each field takes any arithmetic type.
struct demand {
  detail::any_number<std::size_t> shared_bytes = 0;  ///< all that the unit will take with `group::shared`
  detail::any_number<unsigned> warps = 1;            ///< 1 to `info().max_warps`, or `auto_warps`
  detail::any_number<float> cost = 0;                ///< a hint on any scale: larger runs earlier
};

/// The bytes, padding included, that `g.shared<T>(count)` will take for each `T` in turn.
template <class... T, class... Counts>
WARPLOOM_FN constexpr std::size_t bytes_for(Counts... counts) {
  static_assert(sizeof...(T) == sizeof...(Counts), "warploom: bytes_for takes one count for each type");
  static_assert(((alignof(T) <= detail::largest_alignment) && ...),
                "warploom: slabs are aligned to 1,024 bytes at most");
  // Capped, so that an absurd or negative count stays absurd and cannot wrap around to a small total.
  constexpr std::size_t cap = std::size_t{1} << 44;
  std::size_t bytes = 0;
  ((bytes = detail::align_up(bytes, alignof(T)) +
            sizeof(T) * detail::smaller<std::size_t>(detail::any_number<std::size_t>{counts}, cap)),
   ...);
  return bytes;
}

}  // namespace warploom
