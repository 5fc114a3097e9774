#pragma once

#include <cstdint>
#include <vector>

#include "common/runtime_owner.hpp"
#include "sort/ragged_array.hpp"

namespace warploom::app {
struct step;
}

namespace warploom::sort {

template <class Item>
struct growing_list;

/// Sorts each segment of a ragged array on a Warploom runtime, from one device array into another.
class segment_sorter : public app::runtime_owner {
 public:
  /// Starts a runtime and uploads the array. `warps` is the width of every unit that sorts; zero suits it to each.
  segment_sorter(backend where, const ragged_array& input, unsigned warps = 0);

  /// Has the device bin the segments and sort them, and blocks until it is done.
  void sort();

  /// Downloads what `sort` made.
  [[nodiscard]] ragged_array result() const;

 private:
  [[nodiscard]] bool has_giants() const { return longest_ > most_keys_; }
  [[nodiscard]] bool has_extremes() const { return has_giants() || many_short_; }

  template <class Item>
  growing_list<Item> list_in(buffer<Item>& items, unsigned number);
  std::vector<app::step> submit_giants(const demand& of_run);

  std::vector<std::int32_t> offsets_;
  buffer<key_range> segments_;
  buffer<std::uint32_t> keys_;
  buffer<std::uint32_t> sorted_;
  buffer<std::uint32_t> list_counts_;
  buffer<key_range> others_;  // if the short segments have a batch of their own
  buffer<giant_run> runs_;    // if there are giants
  buffer<std::uint32_t> spare_;
  unsigned least_warps_;
  unsigned most_warps_;
  std::uint32_t most_keys_;
  std::uint32_t run_length_;
  std::uint32_t longest_ = 0;
  bool many_short_ = false;
  unsigned sorts_ = 0;
};

}  // namespace warploom::sort
