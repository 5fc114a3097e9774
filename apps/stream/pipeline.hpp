#pragma once

#include <warploom/warploom.hpp>

#include <functional>
#include <memory>

#include "stream/chunking.hpp"

namespace warploom::stream {

/// Passes a host array through the stages on Warploom, with upload, compute and download overlapped.
class pipeline {
 public:
  /// Allocates the chunking's slots.
  pipeline(backend where, chunking chunks);
  ~pipeline();

  /// Blocks until `output`, which may be `input`, is complete. For a GPU both should be pinned.
  /// `report` is told how many elements have come back, after each chunk.
  void run(const float* input, float* output, const std::function<void(std::uint64_t)>& report = {});

  [[nodiscard]] runtime_info info() const;
  void park();

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace warploom::stream
