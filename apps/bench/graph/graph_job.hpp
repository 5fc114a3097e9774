// A graph's arrays on the device, and the check of what its runs have left there.
#pragma once

#include <algorithm>
#include <numeric>
#include <random>

#include "bench/contest.hpp"
#include "bench/graph/methods.hpp"
#include "common/cuda_resources.hpp"

namespace warploom::bench {

class graph_job final : public summed_work {
 public:
  graph_job(row_graph graph, std::uint64_t seed)
      : graph_(std::move(graph)),
        before_starts_(graph_.before_starts),
        before_(graph_.before),
        values_(graph_.rows.size()),
        sums_(graph_.rows.size()) {
    std::vector<std::uint32_t> input(graph_.rows.back().first + graph_.rows.back().words);
    std::ranges::generate(input, std::minstd_rand(seed));
    input_ = app::device_array<std::uint32_t>(input);
    for (const row& each : graph_.rows) {
      input_sums_.push_back(std::reduce(&input[each.first], &input[each.first] + each.words));
    }
  }

  [[nodiscard]] const row_graph& graph() const { return graph_; }
  [[nodiscard]] graph_arrays arrays() const {
    return {before_starts_.data(), before_.data(), input_.data(), values_.data(), sums_.data(), 0};
  }

  /// Gives each run of `runner` the next number.
  [[nodiscard]] std::function<void()> numbered(graph_runner runner) {
    return [this, runner = std::move(runner)] { runner(next_run_++); };
  }

  void clear_sums() override {
    sums_.fill_bytes(0);
    first_run_ = next_run_;
  }

  [[nodiscard]] bool has_run(std::uint32_t runs) override {
    std::vector<std::uint32_t> sums(graph_.rows.size());
    std::vector<std::uint32_t> values(graph_.rows.size());
    for (std::uint32_t run = first_run_; run != first_run_ + runs; ++run) {
      for (const row& each : graph_.rows) sums[each.id] += values[each.id] = serial_value(each, values, run);
    }
    return sums_.to_host() == sums;
  }

 private:
  /// Stirring is linear, so a row's total follows from its input's.
  [[nodiscard]] std::uint32_t serial_value(row unit, const std::vector<std::uint32_t>& values,
                                           std::uint32_t run) const {
    std::uint32_t seed = unit.id + run;
    for (std::uint32_t at = graph_.before_starts[unit.id]; at < graph_.before_starts[unit.id + 1]; ++at) {
      seed += values[graph_.before[at]];
    }
    std::uint32_t total = input_sums_[unit.id] + unit.words * seed;
    for (std::uint32_t round = 0; round < graph_rounds; ++round) total = stirred(total, unit.words * round);
    return value_of(total);
  }

  row_graph graph_;
  app::device_array<std::uint32_t> before_starts_;
  app::device_array<std::uint32_t> before_;
  app::device_array<std::uint32_t> values_;
  app::device_array<std::uint32_t> sums_;
  app::device_array<std::uint32_t> input_;
  std::vector<std::uint32_t> input_sums_;
  std::uint32_t first_run_ = 0;
  std::uint32_t next_run_ = 0;
};

}  // namespace warploom::bench
