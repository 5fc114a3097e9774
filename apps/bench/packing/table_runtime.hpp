#pragma once

#include <memory>

#include "bench/packing/job.hpp"

namespace warploom::bench {

/// Warploom's side of the packing suite: a runtime whose one task is the unit body.
class table_runtime {
 public:
  table_runtime();
  ~table_runtime();

  /// Replays a plan, or submits the host vector. Like the rivals, it does not wait for the default stream.
  variant runner(const job& work, mode timing);
  void park();

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace warploom::bench
