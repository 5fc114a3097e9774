#pragma once

#include <memory>

#include "bench/overheads/tally.hpp"

namespace warploom::bench {

/// Warploom's side of the overhead cases: a runtime whose one task is empty. It must outlive its runners.
class empty_runtime {
 public:
  empty_runtime();
  ~empty_runtime();

  /// One batch from a host vector. `ordered` leaves the default options, which wait for the default stream.
  runner round_trip(tally body, std::uint32_t units, bool ordered);
  /// Batches of one unit, submitted without waiting: free to overlap, or each after the one before.
  runner series(tally body, std::uint32_t batches, bool overlap);
  /// One replay of a plan.
  runner planned(tally body, std::uint32_t units);
  void park();

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace warploom::bench
