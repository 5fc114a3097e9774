// The same alignments as ordinary launches, one block a pair.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "align/rivals/rival_kernel.hpp"
#include "common/cuda_resources.hpp"

namespace warploom::align {

/// Which units of one width share a launch. Each launch takes the largest need among its units.
enum class size_bins {
  unsorted,  ///< all units have one width, and keep their order
  one,
  powers_of_two,
  quarter_octaves,
};

class rival_launches {
 public:
  /// With `prioritised`, the blocks of bins with longer units are scheduled first.
  rival_launches(const alignment_arguments& arguments, std::size_t units, bool prioritised);

  /// Sorts the units into bins, longest first within each, and starts their upload.
  void stage(std::span<const pair_unit> units, size_bins sizes);
  /// Launches the staged bins side by side, forked from `stream()` and joined to it.
  void launch();

  [[nodiscard]] const app::cuda_stream& stream() const { return branches_.front().stream; }
  [[nodiscard]] std::size_t bin_count() const { return bins_.size(); }

 private:
  struct branch {
    app::cuda_stream stream;
    app::cuda_event reached;
  };

  void copy_as_one_bin(std::span<const pair_unit> units);
  void sort_into_bins(std::span<const pair_unit> units, size_bins sizes);

  alignment_arguments arguments_;
  app::pinned_array<pair_unit> staging_;
  app::device_array<pair_unit> device_units_;
  std::vector<branch> branches_;
  std::vector<bin> bins_;
  std::vector<std::uint32_t> positions_;  // the counting sort's, kept so that staging allocates nothing
};

}  // namespace warploom::align
