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

 private:
  buffer<std::uint8_t> letters_;
  buffer<std::int32_t> tables_;
  buffer<std::int64_t> scores_;
  alignment_arguments arguments_;
};

}  // namespace warploom::align
