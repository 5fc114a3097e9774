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

struct segment_sorter::state {
  explicit state(backend where) : rt({.backend = where}) {}

  runtime<sort_segments> rt;
  std::vector<std::int32_t> offsets;
  buffer<sort_segments::unit> segments;
  buffer<std::uint32_t> keys;
  buffer<std::uint32_t> sorted;
  sort_segments task{};
  demand most;
};

segment_sorter::segment_sorter(backend where, const ragged_array& input, unsigned warps)
    : state_(std::make_unique<state>(where)) {
  std::vector<sort_segments::unit> segments(input.segments());
  std::uint32_t longest = 0;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    segments[i].first = input.offsets[i];
    segments[i].count = input.offsets[i + 1] - input.offsets[i];
    longest = std::max(longest, segments[i].count);
  }
  const runtime_info limits = info();
  if (group_sort::bytes(longest) > limits.max_spill_bytes) {
    throw std::length_error("a segment of " + std::to_string(longest) + " keys needs " +
                            std::to_string(group_sort::bytes(longest)) + " bytes; the limit is " +
                            std::to_string(limits.max_spill_bytes));
  }

  state& s = *state_;
  s.offsets = input.offsets;
  s.segments = s.rt.make_buffer(segments);
  s.keys = s.rt.make_buffer(input.keys);
  s.sorted = s.rt.make_buffer<std::uint32_t>(input.keys.size());
  s.task = {s.keys.data(), s.sorted.data(), warps != 0 ? warps : 1, warps != 0 ? warps : limits.max_warps};
  s.most = s.task.needs({0, longest});
}

segment_sorter::~segment_sorter() = default;

void segment_sorter::sort() {
  state& s = *state_;
  const device_units<sort_segments::unit> segments{s.segments.data(), s.segments.size(), s.most};
  // The buffers were complete when `make_buffer` returned, so there is no stream work to wait for.
  app::wait_with_progress(s.rt.submit(s.task, segments, {.wait_for_stream = false}), "sorting", segments.count);
}

ragged_array segment_sorter::result() const { return {state_->offsets, state_->sorted.to_host()}; }

runtime_info segment_sorter::info() const { return state_->rt.info(); }

void segment_sorter::park() { state_->rt.park(); }

}  // namespace warploom::sort
