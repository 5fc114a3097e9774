#include "align/engine/chunk_pipeline.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "align/engine/oversized.hpp"

namespace warploom::align {
namespace {

// A rank's pairs in a chunk. They start few, so that the first rows come soon, and double until a
// batch's start and end hardly count.
constexpr std::size_t fewest_chunk_pairs = 1 << 11;
constexpr std::size_t most_chunk_pairs = 1 << 17;

/// One thread plans a pair of proteins more slowly than a GPU aligns it.
constexpr std::size_t planned_at_once = 4;
constexpr std::size_t chunks_in_flight = 3;

constexpr std::chrono::milliseconds progress_interval{100};

}  // namespace

chunk_pipeline::chunk_pipeline(const workload& work, const scoring& rules, const options& settings, std::size_t rank,
                               std::size_t rank_count)
    : work_(work),
      rank_(rank),
      rank_count_(rank_count),
      records_(encode_records(work, rules)),
      engine_(settings, records_.input),
      device_(engine_.info()),
      limits_(engine_.limits()) {
  records_.input.letters = std::vector<std::uint8_t>();  // the device has them now
}

chunk_pipeline::~chunk_pipeline() {
  for (running_chunk& each : running_) {
    each.plan.whole.cancel();
    each.plan.tiles.cancel();
  }
}

std::optional<scored_chunk> chunk_pipeline::next(const progress_listener& show) {
  keep_running();
  if (running_.empty()) return std::nullopt;

  running_chunk& oldest = running_.front();
  const running_plan& plan = oldest.plan;
  while (!plan.whole.wait_for(progress_interval) || !plan.tiles.wait_for(progress_interval)) {
    show(oldest.pairs.first + plan.whole.progress() * rank_count_);
  }
  show(oldest.pairs.end);

  scored_chunk scored{oldest.pairs, engine_.scores(plan)};
  ended_ = std::move(oldest.plan);
  running_.pop_front();
  return scored;
}

alignment_plan chunk_pipeline::plan_share(chunk pairs) const {
  std::vector<io::sequence_pair> share;
  share.reserve(pairs.size() / rank_count_ + 1);
  for (std::uint64_t at = pairs.first + rank_; at < pairs.end; at += rank_count_) {
    share.push_back(work_.pair_at(at));
  }
  alignment_plan planned = plan_alignment(records_.select(share), limits_);
  refuse_oversized(planned.whole, device_, work_, share);
  return planned;
}

void chunk_pipeline::keep_planning() {
  while (planning_.size() < planned_at_once && newest_.end < work_.all_pairs()) {
    const std::size_t doubled = 2 * newest_.size() / rank_count_;
    const std::size_t share = std::clamp(doubled, fewest_chunk_pairs, most_chunk_pairs);
    newest_ = {newest_.end, std::min(newest_.end + share * rank_count_, work_.all_pairs())};
    auto plan = std::async(std::launch::async, &chunk_pipeline::plan_share, this, newest_);
    planning_.push_back({newest_, std::move(plan)});
  }
}

void chunk_pipeline::keep_running() {
  keep_planning();
  while (running_.size() < chunks_in_flight && !planning_.empty()) {
    const chunk pairs = planning_.front().pairs;
    const alignment_plan planned = planning_.front().plan.get();
    planning_.pop_front();
    keep_planning();
    running_.push_back({pairs, engine_.start(planned, std::exchange(ended_, {}))});
  }
}

}  // namespace warploom::align
