#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <span>
#include <vector>

#include "align/input/workload.hpp"
#include "align/run/best_targets.hpp"

namespace warploom::align {

/// Writes rows of query id, target id and score: one for each pair or, with `top`, for so many best
/// targets of each query.
class row_writer {
 public:
  /// `work` and `out` must outlive it.
  row_writer(const workload& work, std::optional<std::size_t> top, std::ostream& out);

  /// Takes the scores of `work.pairs`. With `top`, queries come in the order in which the list
  /// first names them, and a pair that it repeats counts once.
  void write_listed(std::span<const std::int64_t> scores);

  /// Takes the scores of all against all, from the pair at `first` on. Chunks must come in order.
  void write_chunk(std::uint64_t first, std::span<const std::int64_t> scores);

 private:
  void add_best_listed(std::span<const std::int64_t> scores, best_targets& best);
  void add_row(io::sequence_pair pair, std::int64_t score);
  void add_rows(std::size_t query, best_targets& best);
  void flush();

  const workload& work_;
  std::optional<best_targets> best_;
  std::ostream& out_;
  std::vector<char> text_;  // a stream's own formatting is slower than the GPU
  std::size_t used_ = 0;
};

}  // namespace warploom::align
