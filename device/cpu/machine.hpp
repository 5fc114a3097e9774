// The fiber machine that stands in for a GPU: a thread for each SM, and a fiber for each lane.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <warploom/device/layout/grid.hpp>

namespace warploom::detail::cpu {

struct program {
  std::function<void()> lane;
  void (*on_divergence)(const grid&, u32 leader, std::optional<u32> narrow_unit);  ///< must not return
};

class multiprocessor;

class machine {
 public:
  /// `seed` shakes the order in which lanes and warps run.
  machine(u32 multiprocessors, u32 block_warps, std::size_t shared_bytes, u32 seed);
  ~machine();

  /// Runs every block of the grid, as many at a time as there are multiprocessors. Does nothing after a trap.
  void run(const program& code, const grid& gpu);

  bool trapped() const { return trapped_.load(); }

  /// Stops what is running at its next switch, for good. Any thread may call it.
  void trap() { trapped_.store(true); }

 private:
  std::vector<std::unique_ptr<multiprocessor>> multiprocessors_;
  std::atomic<bool> trapped_{false};
};

}  // namespace warploom::detail::cpu
