#pragma once

#include <warploom/warploom.hpp>

#include <memory>
#include <span>
#include <vector>

#include "chains/chains.hpp"

namespace warploom::chains {

/// Runs chains on Warploom: one batch of first stages, which spawn the rest.
class chain_runner {
 public:
  /// Copies the tiles, `chain_floats` for each chain, to the back end.
  chain_runner(backend where, std::span<const float> tiles);
  ~chain_runner();

  /// Does not block.
  batch start();
  /// Waits for the runs started so far.
  std::vector<chain_result> results();

  [[nodiscard]] runtime_info info() const;
  void park();

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace warploom::chains
