// Sorting keys, or pairs of a key and a value, by a group of any width.
#pragma once

#include <warploom/device/task/merge_sort.cuh>

namespace warploom {
namespace detail {

/// Turns keys into unsigned integers that have the same order, and back.
template <class Key>
struct key_code {
  using bits = std::conditional_t<sizeof(Key) == 8, u64, u32>;
  static constexpr bits top = bits{1} << (8 * sizeof(bits) - 1);
  static constexpr bits sign = std::is_signed_v<Key> ? top : 0;

  WARPLOOM_FN static bits of(Key key) {
    if constexpr (std::is_floating_point_v<Key>) {
      const auto raw = same_bits<bits>(key);
      return (raw & top) != 0 ? ~raw : raw | top;
    } else {
      return static_cast<bits>(key) ^ sign;
    }
  }

  WARPLOOM_FN static Key key(bits code) {
    if constexpr (std::is_floating_point_v<Key>) {
      return same_bits<Key>((code & top) != 0 ? code ^ top : ~code);
    } else {
      return static_cast<Key>(code ^ sign);
    }
  }
};

}  // namespace detail

/// Keys in rising order, in the unit's memory, and with a `Value` the value of each. Pairs with equal keys keep their
/// order. A key is an integer, a `float` or a `double`; -0 comes before 0, and a NaN at the end that its sign gives.
///
/// Making one sorts. That is collective, and takes `bytes(count)` with `group::shared`. The input may lie in shared or
/// global memory, and must be visible to the group. Afterwards any thread may read any result, and write the input.
template <class Key, class Value = void>
class group_sort {
  static_assert(std::is_arithmetic_v<Key> && sizeof(Key) <= 8, "warploom: a key is an integer, a float or a double");

  static constexpr bool has_values = !std::is_void_v<Value>;
  using code = detail::key_code<Key>;
  using stored_value = std::conditional_t<has_values, Value, char>;
  // A pair is sorted as its key above its position.
  using pair_bits = std::conditional_t<sizeof(Key) == 8, __uint128_t, detail::u64>;
  using element = std::conditional_t<has_values, pair_bits, typename code::bits>;
  using sorter = detail::merge_sort<element>;

 public:
  /// What each warp sorts in registers. A warp for each of these, or for every two, is a good width.
  static constexpr unsigned keys_a_warp = sorter::tile_size;

  /// The sort's memory starts at a multiple of 16 bytes. `count` is below 2^30.
  WARPLOOM_FN static std::size_t bytes(std::uint32_t count) {
    return bytes_for<typename sorter::share, stored_value>(sorter::all_shares(count), has_values ? count : 0);
  }

  WARPLOOM_FN group_sort(group& g, const Key* keys, std::uint32_t count)
    requires(!has_values)
      : sorted_{sorter::run(g, take(g, count), count, [=](detail::u32 at) { return code::of(keys[at]); })} {}

  WARPLOOM_FN group_sort(group& g, const Key* keys, const stored_value* values, std::uint32_t count)
    requires has_values
  {
    element* memory = take(g, count);
    stored_value* kept = g.shared<stored_value>(count).data();
    for (auto at = g.thread_rank(); at < count; at += g.size()) kept[at] = values[at];
    sorted_ = sorter::run(g, memory, count, [=](detail::u32 at) { return element{code::of(keys[at])} << 32 | at; });
    values_ = kept;
  }

  WARPLOOM_FN Key key(std::uint32_t rank) const {
    return code::key(static_cast<typename code::bits>(sorted_[rank] >> (has_values ? 32 : 0)));
  }

  WARPLOOM_FN const stored_value& value(std::uint32_t rank) const
    requires has_values
  {
    return values_[static_cast<detail::u32>(sorted_[rank])];
  }

 private:
  WARPLOOM_FN static element* take(group& g, std::uint32_t count) {
    return reinterpret_cast<element*>(g.shared<typename sorter::share>(sorter::all_shares(count)).data());
  }

  const element* sorted_;
  const stored_value* values_ = nullptr;
};

template <class Key>
group_sort(group&, const Key*, std::uint32_t) -> group_sort<Key>;

template <class Key, class Value>
group_sort(group&, const Key*, const Value*, std::uint32_t) -> group_sort<Key, Value>;

}  // namespace warploom
