// A softmax over each row of a ragged array. This side needs nvcc and not PyTorch; binding.cpp is the reverse.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace ragged {

/// All in device memory. Row i is `values[offsets[i]]` to `values[offsets[i + 1] - 1]`.
struct rows {
  const float* values;
  const std::int64_t* offsets;
  float* results;
  std::size_t count;
  std::int64_t size;  ///< of `values` and of `results`
};

/// Queues the softmax on a stream of `device`. The first call for a device must not be captured in a graph.
void softmax(const rows& input, int device, cudaStream_t stream);

/// Waits for the newest softmax on `device`, and throws if its offsets were out of order or range.
void check(int device);

/// The same softmax as a plain kernel, whose blocks each have `threads` and room for the `longest` row.
void plain_softmax(const rows& input, std::size_t longest, unsigned threads, cudaStream_t stream);

}  // namespace ragged
