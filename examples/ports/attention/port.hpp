// Self-attention over sequences of unequal length, in half precision.
#pragma once

#include <cuda_fp16.h>

#include "contest.hpp"

namespace ports::attention {

inline constexpr unsigned heads = 8;
inline constexpr unsigned head_size = 64;
inline constexpr unsigned token_size = heads * head_size;

/// Each holds the tokens of all sequences, end to end. A row is one head of a sequence, and its `id` says which.
struct arguments {
  const __half* queries;
  const __half* keys;
  const __half* values;
  __half* output;
};

void launch(arguments on, const launch_request& request);
replay plan(arguments on, std::span<const row> rows);

}  // namespace ports::attention
