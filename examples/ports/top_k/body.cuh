// A radix select by one block. The row is read once, into shared memory. Each pass then counts the next eight bits of
// the keys that are still in doubt, and a scan of the counts finds the digit of the k-th largest.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "top_k/port.hpp"

namespace ports::top_k {

inline constexpr unsigned digits = 256;
inline constexpr unsigned depth = 8;  // loads in flight

template <unsigned Threads>
struct alignas(16) workspace {
  using reducer = cub::BlockReduce<unsigned, Threads>;
  using scanner = cub::BlockScan<unsigned, Threads, cub::BLOCK_SCAN_WARP_SCANS>;

  unsigned counts[digits + 1];  ///< from the largest digit down, and then of the keys that are out of doubt
  unsigned winners[k];
  unsigned differing, prefix, wanted, in_doubt;
  typename reducer::TempStorage for_reduce;
  typename scanner::TempStorage for_scan;
};

/// The workspace, and then the keys in fours.
__host__ __device__ inline unsigned bytes_for_row(unsigned count) {
  return sizeof(workspace<1024>) + (count + 3) / 4 * sizeof(uint4);
}

/// Keys order as their scores do.
__device__ inline unsigned key_of(float score) {
  const int bits = __float_as_int(score);
  return bits ^ (bits >> 31 | 1U << 31);
}

__device__ inline float score_of(unsigned key) {
  return __int_as_float(key ^ (~static_cast<int>(key) >> 31 | 1U << 31));
}

/// Finds the digit that holds the key of rank `wanted`, among the counts.
template <unsigned Threads>
__device__ void choose_digit(workspace<Threads>& own, unsigned prefix, unsigned shift, unsigned wanted) {
  constexpr unsigned each = Threads < digits ? digits / Threads : 1;
  const unsigned first = threadIdx.x * each;
  unsigned sum = 0;
  for (unsigned i = 0; i < each; ++i) sum += first < digits ? own.counts[first + i] : 0;
  unsigned before = 0;
  typename workspace<Threads>::scanner(own.for_scan).ExclusiveSum(sum, before);
  if (before < wanted && wanted <= before + sum) {
    unsigned at = first;
    for (; before + own.counts[at] < wanted; ++at) before += own.counts[at];
    own.prefix = prefix | (digits - 1 - at) << shift;
    own.wanted = wanted - before;
    own.in_doubt = own.counts[at];
  }
}

/// Calls `visit` for each key, and for the zeros that fill up the last four. Those are below any score.
template <unsigned Threads, class Visit>
__device__ void for_each_key(const unsigned* keys, unsigned count, Visit visit) {
  for (unsigned i = threadIdx.x; i * 4 < count; i += Threads) {
    const uint4 four = reinterpret_cast<const uint4*>(keys)[i];
    visit(four.x), visit(four.y), visit(four.z), visit(four.w);
  }
}

/// A bitonic network, which leaves the largest key in lane 0.
__device__ inline unsigned sort_in_warp(unsigned key) {
  const unsigned lane = threadIdx.x % 32;
#pragma unroll
  for (unsigned run = 2; run <= 32; run *= 2) {
#pragma unroll
    for (unsigned step = run / 2; step != 0; step /= 2) {
      const unsigned other = __shfl_xor_sync(~0U, key, static_cast<int>(step == run / 2 ? run - 1 : step));
      key = (lane & step) == 0 ? max(key, other) : min(key, other);
    }
  }
  return key;
}

template <unsigned Threads>
__device__ void select_best(arguments on, row mine, uint4* memory) {
  auto& own = *reinterpret_cast<workspace<Threads>*>(memory);
  auto* keys = reinterpret_cast<unsigned*>(&own + 1);
  const float* scores = on.scores + mine.first;

  const unsigned some_key = key_of(scores[0]);
  unsigned differing = 1;
  for (unsigned first = threadIdx.x; first < mine.count; first += depth * Threads) {
    float loaded[depth];
    for (unsigned d = 0; d < depth; ++d) loaded[d] = scores[min(first + d * Threads, mine.count - 1)];
    for (unsigned d = 0; d < depth; ++d) {
      differing |= key_of(loaded[d]) ^ some_key;
      if (first + d * Threads < mine.count) keys[first + d * Threads] = key_of(loaded[d]);
    }
  }
  if (threadIdx.x < -mine.count % 4) keys[mine.count + threadIdx.x] = 0;
  differing = typename workspace<Threads>::reducer(own.for_reduce).Reduce(differing, cuda::std::bit_or<>{});
  if (threadIdx.x == 0) own.differing = differing;
  __syncthreads();

  // The bits above `shift` are settled. Those that all keys share take no pass.
  unsigned shift = 32 - __clz(static_cast<int>(own.differing));
  unsigned settled = shift < 32 ? ~0U << shift : 0;
  unsigned prefix = some_key & settled;
  unsigned wanted = k;
  do {
    shift = max(shift, 8U) - 8;
    for (unsigned i = threadIdx.x; i < digits; i += Threads) own.counts[i] = 0;
    __syncthreads();
    for_each_key<Threads>(keys, mine.count, [&](unsigned key) {
      atomicAdd(&own.counts[(key & settled) == prefix ? ~key >> shift & (digits - 1) : digits], 1);
    });
    __syncthreads();
    choose_digit(own, prefix, shift, wanted);
    __syncthreads();
    settled = ~0U << shift;
    prefix = own.prefix;
    wanted = own.wanted;
  } while (shift != 0 && own.in_doubt != wanted);

  // Only equal keys can be too many. Those are left out here, and fill up the rest.
  const unsigned least = own.in_doubt == wanted ? max(prefix, 1U) : prefix + 1;
  unsigned count = 0;
  for_each_key<Threads>(keys, mine.count, [&](unsigned key) { count += key >= least; });
  unsigned place = 0;
  unsigned found = 0;
  typename workspace<Threads>::scanner(own.for_scan).ExclusiveSum(count, place, found);
  for_each_key<Threads>(keys, mine.count, [&](unsigned key) {
    if (key >= least) own.winners[place++] = key;
  });
  __syncthreads();

  if (threadIdx.x >= k) return;
  const unsigned key = sort_in_warp(threadIdx.x < found ? own.winners[threadIdx.x] : prefix);
  on.best[mine.id * k + threadIdx.x] = score_of(key);
}

}  // namespace ports::top_k
