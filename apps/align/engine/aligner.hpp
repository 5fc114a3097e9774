#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "align/engine/encoding.hpp"
#include "align/kernel/pair_unit.hpp"
#include "align/wavefront/cutting.hpp"
#include "common/runtime_owner.hpp"

namespace warploom::align {

/// A plan that was submitted, and where its scores go.
struct running_plan {
  batch whole;
  batch tiles;
  buffer<std::int64_t> scores;
  std::size_t pairs = 0;
};

/// A Warploom runtime with one input uploaded.
class aligner : public app::runtime_owner {
 public:
  aligner(const options& settings, const encoded_input& input);

  [[nodiscard]] machine limits() const;
  /// Points into device memory that this object owns.
  [[nodiscard]] const alignment_arguments& arguments() const { return arguments_; }

  batch submit(std::span<const pair_unit> units);
  /// Bins and uploads the units once. Each call of the result submits them.
  std::function<batch()> prepare(std::span<const pair_unit> units);
  /// The same for tiles, as a graph.
  std::function<batch()> prepare(const wavefronts& cut);
  /// Waits for earlier batches. In the order of the input's pairs.
  [[nodiscard]] std::vector<std::int64_t> scores() const { return scores_.to_host(); }

  /// Submits a plan with scores of its own, so that several can be in flight. It takes over the
  /// memory of `ended` if that will do.
  running_plan start(const alignment_plan& planned, running_plan ended = {});
  /// Waits for this plan alone. The runtime's device must be this thread's current one.
  [[nodiscard]] std::vector<std::int64_t> scores(const running_plan& running) const;

 private:
  std::function<batch()> prepare(const wavefronts& cut, const alignment_arguments& arguments);

  buffer<std::uint8_t> letters_;
  buffer<std::int32_t> tables_;
  buffer<std::int64_t> scores_;
  alignment_arguments arguments_;
};

}  // namespace warploom::align
