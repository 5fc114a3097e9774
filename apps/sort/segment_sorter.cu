#include "sort/segment_sorter.hpp"

#include <warploom/warploom.cuh>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "common/runtime_support.hpp"
#include "sort/giants.cuh"
#include "sort/sort_short.cuh"

namespace warploom::sort {
namespace {

// Each further task costs a worker's others some registers, so an ordinary input gets only the one that it needs.
using plain_runtime = runtime<sort_segments>;
using full_runtime = runtime<sort_segments, sort_short, list_runs, sort_runs, merge_runs>;

/// The most keys that a unit can sort. Beyond one tile, that takes the same room for each.
std::uint32_t most_keys_in(std::size_t bytes) {
  constexpr std::uint32_t step = 2 * key_sort::keys_a_warp;
  return static_cast<std::uint32_t>(bytes / key_sort::bytes(step)) * step;
}

/// Two runs fit an SM, so that one is sorted while the other is loaded.
std::uint32_t run_length_for(std::uint32_t most_keys) {
  return most_keys / 2 / merge_runs::keys_a_unit * merge_runs::keys_a_unit;
}

/// A batch for the short segments costs some microseconds, so it pays only if most of very many are short.
bool has_many_short(const std::vector<key_range>& segments) {
  constexpr std::size_t fewest = 1 << 15;
  const auto is_short = [](key_range each) { return each.count <= sort_short::most_keys; };
  return std::cmp_greater_equal(std::ranges::count_if(segments, is_short), std::max(fewest, segments.size() / 4 * 3));
}

}  // namespace

segment_sorter::segment_sorter(backend where, const ragged_array& input, unsigned warps)
    : runtime_owner(plain_runtime({.backend = where})),
      offsets_(input.offsets),
      least_warps_(warps != 0 ? warps : 1),
      most_warps_(warps != 0 ? warps : info().max_warps),
      most_keys_(most_keys_in(info().max_shared_bytes)),
      run_length_(run_length_for(most_keys_)) {
  std::vector<key_range> segments(input.segments());
  for (std::size_t i = 0; i < segments.size(); ++i) {
    segments[i].first = input.offsets[i];
    segments[i].count = input.offsets[i + 1] - input.offsets[i];
    longest_ = std::max(longest_, segments[i].count);
  }
  many_short_ = warps == 0 && has_many_short(segments);
  if (has_extremes()) handle() = runtime_handle{full_runtime({.backend = where})};

  segments_ = handle().make_buffer(segments);
  keys_ = handle().make_buffer(input.keys);
  sorted_ = handle().make_buffer<std::uint32_t>(input.keys.size());
  if (has_extremes()) list_counts_ = handle().make_buffer<std::uint32_t>(4);
  if (many_short_) others_ = handle().make_buffer<key_range>(segments.size());
  if (!has_giants()) return;
  spare_ = handle().make_buffer<std::uint32_t>(input.keys.size());
  // The last run of each giant may be short.
  runs_ = handle().make_buffer<giant_run>(input.keys.size() / run_length_ + input.keys.size() / most_keys_);
}

template <class Item>
growing_list<Item> segment_sorter::list_in(buffer<Item>& items, unsigned number) {
  std::uint32_t* counts = list_counts_.data() + 2 * number;
  return {items.data(), counts + sorts_ % 2, counts + (sorts_ + 1) % 2};
}

std::vector<app::step> segment_sorter::submit_giants(const demand& of_run) {
  full_runtime& rt = app::runtime_of<full_runtime>::in(handle());
  const giant_runs runs{list_in(runs_, 1), run_length_, sorted_.data(), spare_.data()};
  const list_runs list{runs, segments_.data(), static_cast<std::uint32_t>(segments_.size()), most_keys_};
  std::vector<app::step> steps;
  const auto submit = [&](const auto& task, std::size_t units) {
    steps.push_back({rt.submit_n(task, units, app::at_once()), units});
  };
  submit(list, list.units());
  submit(sort_runs{runs, keys_.data(), of_run}, runs_.size());
  for (merge_runs pass{runs, run_length_}; pass.sorted_length < longest_; pass.sorted_length *= 2) {
    submit(pass, runs_.size() * pass.units_a_run());
  }
  return steps;
}

void segment_sorter::sort() {
  const sort_segments task{keys_.data(), sorted_.data(), least_warps_, most_warps_, most_keys_};
  device_units<key_range> segments{segments_.data(), segments_.size(), task.needs({0, std::min(longest_, most_keys_)})};
  if (!has_extremes()) {
    const batch work = app::runtime_of<plain_runtime>::in(handle()).submit(task, segments, app::at_once());
    return app::wait_with_progress("sorting", {{work, segments.count}});
  }

  // Giants go first, and the other segments take the warps that they leave.
  full_runtime& rt = app::runtime_of<full_runtime>::in(handle());
  ++sorts_;
  std::vector<app::step> steps;
  if (has_giants()) steps = submit_giants(task.needs({0, run_length_}));
  submit_options how{.wait_for_stream = false, .overlap = has_giants()};
  if (many_short_) {
    const sort_short first{segments_.data(), keys_.data(), sorted_.data(), list_in(others_, 0)};
    steps.push_back({rt.submit_n(first, segments_.size(), how), segments_.size()});
    segments.data = first.others.items;
    segments.count_on_device = first.others.count;
    if (how.overlap) how.after = {steps.back().work};
  }
  if (!many_short_ || longest_ > sort_short::most_keys) {
    steps.push_back({rt.submit(task, segments, how), segments.count});
  }
  app::wait_with_progress("sorting", steps);
}

ragged_array segment_sorter::result() const { return {offsets_, sorted_.to_host()}; }

}  // namespace warploom::sort
