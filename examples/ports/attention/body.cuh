// One block copies a head's keys and values into shared memory. Each warp then takes 16 queries at a time through them,
// with a running softmax, so that the scores never leave its registers.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "attention/port.hpp"
#include "attention/tensor_cores.cuh"

namespace ports::attention {

inline constexpr unsigned step_keys = 32;
inline constexpr unsigned chunks = head_size * sizeof(__half) / sizeof(uint4);  // in one head of a token

__host__ __device__ inline unsigned padded_length(unsigned length) {
  return (length + step_keys - 1) / step_keys * step_keys;
}

/// The keys, and then the values.
__host__ __device__ inline unsigned chunks_for(unsigned length) { return 2 * padded_length(length) * chunks; }

/// The same chunk of eight neighbouring tokens lies in eight different banks.
__device__ __forceinline__ unsigned swizzled(unsigned token, unsigned chunk) {
  return token * chunks + (chunk ^ token % 8);
}

/// Sixteen queries. A lane has a part of two of them, eight apart.
struct query_tile {
  fragment queries[head_size / 16];
  float sums[head_size / 8][4] = {};
  float highest[2] = {-INFINITY, -INFINITY};
  float weights[2] = {};

  /// Takes in a step of keys, of which `left` are real.
  __device__ __forceinline__ void attend(const uint4* keys, const uint4* values, unsigned left) {
    const unsigned lane = threadIdx.x % 32;
    float scores[step_keys / 8][4] = {};
    for (unsigned d = 0; d < head_size / 16; ++d) {
      for (unsigned n = 0; n < step_keys / 16; ++n) {
        const fragment some =
            load_matrices<false>(keys + swizzled(n * 16 + lane / 16 * 8 + lane % 8, d * 2 + lane / 8 % 2));
        for (unsigned half = 0; half < 2; ++half) multiply_add(scores[2 * n + half], queries[d], some, half);
      }
    }
    if (left < step_keys) {
      for (unsigned i = 0; i < step_keys / 2; ++i) {
        if (i / 4 * 8 + lane % 4 * 2 + i % 2 >= left) scores[i / 4][i % 4] = -INFINITY;
      }
    }
    for (unsigned query = 0; query < 2; ++query) turn_into_weights(scores, query);
    for (unsigned n = 0; n < step_keys / 16; ++n) {
      fragment shares;
      for (unsigned i = 0; i < 4; ++i)
        shares.pairs[i] = pair_of(scores[2 * n + i / 2][i % 2 * 2], scores[2 * n + i / 2][i % 2 * 2 + 1]);
      for (unsigned d = 0; d < head_size / 16; ++d) {
        const fragment some = load_matrices<true>(values + swizzled(n * 16 + lane % 16, d * 2 + lane / 16));
        for (unsigned half = 0; half < 2; ++half) multiply_add(sums[2 * d + half], shares, some, half);
      }
    }
  }

  __device__ __forceinline__ void turn_into_weights(float (&scores)[step_keys / 8][4], unsigned query) {
    constexpr float scale = 1.44269504F / 8;  // log2(e) / sqrt(head_size)
    float top = highest[query];
    for (const auto& some : scores) top = fmaxf(top, fmaxf(some[2 * query], some[2 * query + 1]));
    for (int mask = 1; mask < 4; mask *= 2) top = fmaxf(top, __shfl_xor_sync(~0U, top, mask));
    const float fading = exp2f((highest[query] - top) * scale);
    highest[query] = top;
    weights[query] *= fading;
    for (unsigned i = 2 * query; i < 2 * query + 2; ++i) {
      for (auto& some : sums) some[i] *= fading;
      for (auto& some : scores) weights[query] += some[i] = exp2f(some[i] * scale - top * scale);
    }
  }
};

__device__ inline void attend_to_sequence(arguments on, row mine, uint4* memory) {
  const std::size_t start = std::size_t{mine.first} * token_size + mine.id * head_size;
  const auto start_of = [&](unsigned token) { return start + min(token, mine.count - 1) * token_size; };
  uint4* keys = memory;
  uint4* values = memory + padded_length(mine.count) * chunks;
  for (unsigned i = threadIdx.x; i < padded_length(mine.count) * chunks; i += blockDim.x) {
    const std::size_t from = start_of(i / chunks) + i % chunks * 8;
    __pipeline_memcpy_async(keys + swizzled(i / chunks, i % chunks), on.keys + from, sizeof(uint4));
    __pipeline_memcpy_async(values + swizzled(i / chunks, i % chunks), on.values + from, sizeof(uint4));
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();

  const unsigned lane = threadIdx.x % 32;
  for (unsigned first = threadIdx.x / 32 * 16; first < mine.count; first += blockDim.x / 2) {
    query_tile tile;
    for (unsigned query = 0; query < 2; ++query) {
      const auto* pairs = reinterpret_cast<const unsigned*>(on.queries + start_of(first + lane / 4 + 8 * query));
      for (unsigned i = 0; i < chunks; ++i) tile.queries[i / 2].pairs[i % 2 * 2 + query] = pairs[i * 4 + lane % 4];
    }
    for (unsigned key = 0; key < mine.count; key += step_keys)
      tile.attend(keys + key * chunks, values + key * chunks, mine.count - key);
    for (unsigned query = 0; query < 2; ++query) {
      float weight = tile.weights[query];
      for (int mask = 1; mask < 4; mask *= 2) weight += __shfl_xor_sync(~0U, weight, mask);
      const float part = __frcp_rn(weight);
      const unsigned token = first + lane / 4 + 8 * query;
      auto* pairs = reinterpret_cast<unsigned*>(on.output + start_of(token));
      for (unsigned i = 0; i < chunks && token < mine.count; ++i) {
        pairs[i * 4 + lane % 4] = pair_of(tile.sums[i][2 * query] * part, tile.sums[i][2 * query + 1] * part);
      }
    }
  }
}

}  // namespace ports::attention
