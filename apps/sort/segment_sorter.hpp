#pragma once

#include <warploom/warploom.hpp>

#include <memory>

#include "sort/ragged_array.hpp"

namespace warploom::sort {

/// Sorts each segment of a ragged array on a Warploom runtime, from one device array into another.
class segment_sorter {
 public:
  /// Starts a runtime and uploads the array. `warps` is the width of every unit; zero suits it to each segment.
  /// Throws std::length_error for a segment that fits neither shared memory nor the spill pool.
  segment_sorter(backend where, const ragged_array& input, unsigned warps = 0);
  ~segment_sorter();

  /// Has the device bin the segments and sort them, and blocks until it is done.
  void sort();

  /// Downloads what `sort` made.
  [[nodiscard]] ragged_array result() const;

  [[nodiscard]] runtime_info info() const;
  /// Frees the GPU for other kernels.
  void park();

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace warploom::sort
