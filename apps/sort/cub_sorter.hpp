#pragma once

#include <cstddef>
#include <cstdint>

#include "common/cuda_resources.hpp"
#include "sort/ragged_array.hpp"

namespace warploom::sort {

/// The rival: cub::DeviceSegmentedSort::SortKeys, from one device array into another.
class cub_sorter {
 public:
  /// Uploads the array and allocates all that `sort` needs.
  explicit cub_sorter(const ragged_array& input);

  /// Blocks until the segments are sorted.
  void sort();

  [[nodiscard]] ragged_array result() const { return {offsets_.to_host(), sorted_.to_host()}; }

 private:
  /// With no `scratch`, only works out `bytes`.
  void enqueue(void* scratch, std::size_t& bytes);

  app::cuda_stream stream_;
  app::device_array<std::int32_t> offsets_;
  app::device_array<std::uint32_t> keys_;
  app::device_array<std::uint32_t> sorted_;
  app::device_array<std::byte> scratch_;
};

}  // namespace warploom::sort
