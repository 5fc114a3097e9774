#include "sort/segment_sorter.hpp"

#include <warploom/warploom.cuh>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/runtime_support.hpp"
#include "sort/sort_segments.cuh"

namespace warploom::sort {

segment_sorter::segment_sorter(backend where, const ragged_array& input, unsigned warps)
    : runtime_owner(runtime<sort_segments>({.backend = where})),
      offsets_(input.offsets),
      least_warps_(warps != 0 ? warps : 1),
      most_warps_(warps != 0 ? warps : info().max_warps) {
  std::vector<key_range> segments(input.segments());
  for (std::size_t i = 0; i < segments.size(); ++i) {
    segments[i].first = input.offsets[i];
    segments[i].count = input.offsets[i + 1] - input.offsets[i];
    longest_ = std::max(longest_, segments[i].count);
  }
  if (key_sort::bytes(longest_) > info().max_spill_bytes) {
    throw std::length_error("a segment of " + std::to_string(longest_) + " keys needs " +
                            std::to_string(key_sort::bytes(longest_)) + " bytes; the limit is " +
                            std::to_string(info().max_spill_bytes));
  }
  segments_ = handle().make_buffer(segments);
  keys_ = handle().make_buffer(input.keys);
  sorted_ = handle().make_buffer<std::uint32_t>(input.keys.size());
}

void segment_sorter::sort() {
  const sort_segments task{keys_.data(), sorted_.data(), least_warps_, most_warps_};
  const demand most = task.needs({0, longest_});
  const device_units<key_range> segments{segments_.data(), segments_.size(), most};
  // The buffers were complete when `make_buffer` returned, so there is no stream work to wait for.
  const batch work = handle().as<sort_segments>().submit(task, segments, {.wait_for_stream = false});
  app::wait_with_progress(work, "sorting", segments.count);
}

ragged_array segment_sorter::result() const { return {offsets_, sorted_.to_host()}; }

}  // namespace warploom::sort
