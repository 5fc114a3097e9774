// Code that was written for a block. Each function says whether its thread got the right results.
#pragma once

#include <cooperative_groups.h>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

#include "support/every_path.cuh"

namespace warploom::test {

/// `words` has one for each thread.
__device__ __forceinline__ bool index_sync_and_vote(u32 seed, u32* words) {
  words[threadIdx.x] = seed + threadIdx.x;
  __syncthreads();
  bool right = words[blockDim.x - 1 - threadIdx.x] == seed + blockDim.x - 1 - threadIdx.x;
  right &= threadIdx.y + threadIdx.z == 0 && blockDim.y * blockDim.z == 1;

  const cooperative_groups::thread_block block = cooperative_groups::this_thread_block();
  block.sync();
  words[block.thread_rank()] = block.size();
  block.sync();
  right &= words[(threadIdx.x + 32) % blockDim.x] == blockDim.x;

  const u32 chosen = seed % blockDim.x;
  right &= __syncthreads_count(threadIdx.x < chosen) == static_cast<int>(chosen);
  right &= __syncthreads_or(threadIdx.x == chosen) != 0;
  right &= __syncthreads_or(0) == 0;
  right &= __syncthreads_or(0) == 0;
  right &= __syncthreads_and(threadIdx.x != chosen) == 0;
  return __syncthreads_and(1) != 0 && right;
}

/// Threads return round by round, whole warps and parts of them, while the rest go on.
__device__ __forceinline__ bool return_early(u32 seed, u32* words) {
  bool right = true;
  for (u32 left = blockDim.x; threadIdx.x < left; left = left * 2 / 3) {
    words[threadIdx.x] = seed + left;
    __syncthreads();
    right &= words[left - 1 - threadIdx.x] == seed + left;
    right &= __syncthreads_count(1) == static_cast<int>(left);
    right &= __syncthreads_and(1) != 0;
  }
  return right;
}

template <int Threads>
struct cub_chain {
  static constexpr int items = 4;
  static constexpr u32 count = Threads * items;
  using loader = cub::BlockLoad<u32, Threads, items, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using sorter = cub::BlockRadixSort<u32, Threads, items>;
  using scanner = cub::BlockScan<u32, Threads>;
  using reducer = cub::BlockReduce<u32, Threads>;
  using storer = cub::BlockStore<u32, Threads, items, cub::BLOCK_STORE_TRANSPOSE>;

  union {
    typename loader::TempStorage load;
    typename sorter::TempStorage sort;
    typename scanner::TempStorage scan;
    typename reducer::TempStorage reduce;
    typename storer::TempStorage store;
  };
  u32 words[count];

  /// Loads a shuffle of the numbers below `count`, sorts them, and stores their running sums.
  __device__ __forceinline__ bool run(u32 seed) {
    for (u32 at = threadIdx.x; at < count; at += blockDim.x) words[at] = (at * 7 + seed % count) % count;
    __syncthreads();
    u32 own[items];
    loader(load).Load(words, own);
    __syncthreads();
    sorter(sort).Sort(own, 0, 10);
    __syncthreads();
    const u32 total = reducer(reduce).Sum(own);
    __syncthreads();
    scanner(scan).InclusiveSum(own, own);
    __syncthreads();
    storer(store).Store(words, own);
    __syncthreads();
    bool right = threadIdx.x != 0 || total == count * (count - 1) / 2;
    for (u32 at = threadIdx.x; at < count; at += blockDim.x) right &= words[at] == at * (at + 1) / 2;
    return right;
  }
};

}  // namespace warploom::test
