#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace warploom::align {

/// The best of one query's targets. Of equal scores, the one that was offered first is the better.
class best_targets {
 public:
  struct entry {
    std::int64_t score;
    std::size_t order;
    std::size_t target;
  };

  /// `most` is at least 1.
  explicit best_targets(std::size_t most) : most_(most) {}

  void offer(std::size_t target, std::int64_t score) {
    if (kept_.size() == most_) {
      if (score <= kept_.front().score) return;
      std::ranges::pop_heap(kept_, is_better);
      kept_.pop_back();
    }
    kept_.push_back({score, taken_++, target});
    std::ranges::push_heap(kept_, is_better);
  }

  /// Best first. It then starts afresh.
  std::vector<entry> take() {
    std::ranges::sort_heap(kept_, is_better);
    return std::exchange(kept_, {});
  }

 private:
  static bool is_better(const entry& a, const entry& b) {
    return a.score != b.score ? a.score > b.score : a.order < b.order;
  }

  std::size_t most_;
  std::size_t taken_ = 0;
  std::vector<entry> kept_;  // a heap, with the worst in front
};

}  // namespace warploom::align
