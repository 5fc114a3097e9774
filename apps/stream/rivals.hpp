#pragma once

#include <vector>

#include "common/cuda_resources.hpp"
#include "stream/chunking.hpp"

namespace warploom::stream {

/// The same chunks as plain CUDA moves them: a stream each for upload, compute and download, ordered by events.
/// The arrays are pinned, and every member blocks until `output` is complete.
class stream_rivals {
 public:
  explicit stream_rivals(chunking chunks);

  void kernel_for_each_stage(const float* input, float* output) { pass(input, output, /*compute=*/true); }

  /// Up and down again with nothing between: the limit for any method.
  void plain_copy(const float* input, float* output) { pass(input, output, /*compute=*/false); }

 private:
  void pass(const float* input, float* output, bool compute);

  chunking chunks_;
  app::device_array<float> slots_;
  app::cuda_stream upload_;
  app::cuda_stream compute_;
  app::cuda_stream download_;
  app::cuda_event handed_on_;
  std::vector<app::cuda_event> slot_is_free_;
};

}  // namespace warploom::stream
