#pragma once

#include <algorithm>
#include <bit>
#include <iterator>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <warploom/host/platform.hpp>

namespace warploom::detail {

/// The streams that wait for batches. Each reads the ring's memory until it has passed its wait, so the ring must
/// outlive them. Any thread may call it.
class held_streams {
 public:
  /// `after` follows a stream's wait.
  void add(std::unique_ptr<stream_mark> after) {
    std::unique_lock lock{mutex_};
    marks_.push_back(std::move(after));
    const bool is_long = std::has_single_bit(marks_.size()) && marks_.size() >= 16;
    lock.unlock();
    if (is_long) forget_passed();
  }

  /// Returns how many are left. It asks the driver, and so holds no lock meanwhile.
  std::size_t forget_passed() {
    std::unique_lock lock{mutex_};
    std::vector<std::unique_ptr<stream_mark>> marks = std::exchange(marks_, {});
    lock.unlock();
    std::erase_if(marks, [](const auto& each) { return each->has_passed(); });
    lock.lock();
    std::ranges::move(marks, std::back_inserter(marks_));
    return marks_.size();
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<stream_mark>> marks_;
};

}  // namespace warploom::detail
