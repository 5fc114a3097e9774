// All against all, in memory that does not grow with the pairs.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <optional>
#include <vector>

#include "align/engine/aligner.hpp"

namespace warploom::align {

/// Consecutive pairs, as `workload::pair_at` counts them.
struct chunk {
  std::uint64_t first = 0;
  std::uint64_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - first; }
};

struct scored_chunk {
  chunk pairs;
  std::vector<std::int64_t> scores;  ///< of this rank's share
};

/// Aligns every query with every target, chunk by chunk. While the device runs one chunk, the next
/// are queued behind it, and threads plan those after them.
///
/// All ranks have the same chunks, and take the pairs of each in turn.
class chunk_pipeline {
 public:
  /// Is told about how many pairs are done, on all ranks together.
  using progress_listener = std::function<void(std::uint64_t)>;

  /// `work` must outlive it.
  chunk_pipeline(const workload& work, const scoring& rules, const options& settings, std::size_t rank = 0,
                 std::size_t rank_count = 1);
  chunk_pipeline(const chunk_pipeline&) = delete;
  chunk_pipeline& operator=(const chunk_pipeline&) = delete;
  /// Cancels what is in flight.
  ~chunk_pipeline();

  [[nodiscard]] const runtime_info& info() const { return engine_.info(); }

  /// Waits for the next chunk, or returns none after the last.
  std::optional<scored_chunk> next(const progress_listener& show);

 private:
  struct planning_chunk {
    chunk pairs;
    std::future<alignment_plan> plan;
  };
  struct running_chunk {
    chunk pairs;
    running_plan plan;
  };

  [[nodiscard]] alignment_plan plan_share(chunk pairs) const;
  void keep_planning();
  void keep_running();

  const workload& work_;
  std::size_t rank_;
  std::size_t rank_count_;
  encoded_records records_;
  aligner engine_;
  const runtime_info device_;
  const machine limits_;

  chunk newest_;
  running_plan ended_;
  std::deque<running_chunk> running_;
  std::deque<planning_chunk> planning_;  // last, since its threads read the members above
};

}  // namespace warploom::align
