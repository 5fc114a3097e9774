#pragma once

#include <warploom/warploom.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "align/encoding.hpp"
#include "align/pair_unit.hpp"
#include "align/planner.hpp"

namespace warploom::align {

/// A Warploom runtime with one input uploaded. It keeps nvcc and the kernel out of the files that use it.
class aligner {
 public:
  aligner(const options& settings, const encoded_input& input);
  ~aligner();

  [[nodiscard]] runtime_info info() const;
  [[nodiscard]] machine limits() const;
  /// Points into device memory that this object owns.
  [[nodiscard]] const alignment_arguments& arguments() const;

  batch submit(std::span<const pair_unit> units);
  /// Bins and uploads the units once. Each call of the result submits them.
  std::function<batch()> prepare(std::span<const pair_unit> units);
  /// Waits for earlier batches. In the order of the input's pairs.
  std::vector<std::int64_t> scores();
  void park();

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace warploom::align
