#include "sort/cub_sorter.hpp"

#include <cub/device/device_segmented_sort.cuh>

namespace warploom::sort {

cub_sorter::cub_sorter(const ragged_array& input)
    : offsets_(input.offsets), keys_(input.keys), sorted_(input.keys.size()) {
  std::size_t bytes = 0;
  enqueue(nullptr, bytes);
  scratch_ = app::device_array<std::byte>(bytes);
}

void cub_sorter::sort() {
  std::size_t bytes = scratch_.size();
  enqueue(scratch_.data(), bytes);
  stream_.synchronize();
}

void cub_sorter::enqueue(void* scratch, std::size_t& bytes) {
  WARPLOOM_APP_CUDA(cub::DeviceSegmentedSort::SortKeys(
      scratch, bytes, keys_.data(), sorted_.data(), static_cast<int>(keys_.size()),
      static_cast<int>(offsets_.size() - 1), offsets_.data(), offsets_.data() + 1, stream_.get()));
}

}  // namespace warploom::sort
