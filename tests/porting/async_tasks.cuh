// A task whose odd units use an asynchronous feature as a kernel may, and whose even units would notice.
#pragma once

#include <cuda.h>
#include <cuda_pipeline_primitives.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/ptx>

#include "support/every_path.cuh"

namespace warploom::test {

enum class habit {
  prefetch_too_far,
  prefetch_uncommitted,
  barrier_from_group,
  pipeline_from_group,
  store_in_bulk,
  raw_barrier,
  bulk_load_in_flight,
  sync_the_block,
};

struct have_habit {
  using unit = u32;
  using barrier = cuda::barrier<cuda::thread_scope_block>;
  using pipeline_state = cuda::pipeline_shared_state<cuda::thread_scope_block, 2>;
  static constexpr u32 source_words = 1 << 24;  // far more than the L1 cache, so that a copy takes its time
  static constexpr u32 stored_words = 256;
  habit kind;
  widths warps;
  const u32* source;  ///< each word is its own index
  u32* stored;        ///< for `store_in_bulk`
  findings* found;

  __host__ __device__ static u32 words_of(unit id) { return 256 + scramble(~id) % 128 * 4; }
  __host__ __device__ demand needs(unit id) const {
    return {.shared_bytes = bytes_for<pipeline_state, uint4>(1, words_of(id) / 4), .warps = warps.of(id)};
  }

  __device__ void operator()(group& g, unit id) const { found->note(g, id % 2 == 0 ? watch(g, id) : indulge(g, id)); }

  /// Fills its memory, and waits long enough for a late copy.
  __device__ static bool watch(group& g, unit id) {
    const auto words = g.shared<u32>(words_of(id));
    for (u32 at = g.thread_rank(); at < words.size(); at += g.size()) words[at] = ~id;
    __nanosleep(1500);
    g.sync();
    bool right = true;
    for (u32 at = g.thread_rank(); at < words.size(); at += g.size()) right &= words[words.size() - 1 - at] == ~id;
    return right;
  }

  __device__ bool indulge(group& g, unit id) const {
    const u32 count = words_of(id);
    const u32 first = scramble(id) % (source_words - count) / 4 * 4;
    const auto take_words = [&] { return reinterpret_cast<u32*>(g.shared<uint4>(count / 4).data()); };
    const auto has_arrived = [&](const u32* words) {
      return words[count - 1 - g.thread_rank()] == first + count - 1 - g.thread_rank();
    };
    const cuda::aligned_size_t<16> bytes{count * sizeof(u32)};

    if (kind == habit::prefetch_too_far || kind == habit::prefetch_uncommitted) {
      u32* words = take_words();
      for (u32 at = g.thread_rank() * 4; at < count; at += g.size() * 4)
        __pipeline_memcpy_async(words + at, source + first + at, 16);
      if (kind == habit::prefetch_too_far) __pipeline_commit();
    } else if (kind == habit::pipeline_from_group) {
      auto pipeline = cuda::make_pipeline(g, g.shared<pipeline_state>(1).data());
      u32* words = take_words();
      pipeline.producer_acquire();
      cuda::memcpy_async(g, words, source + first, bytes, pipeline);
      pipeline.producer_commit();
      pipeline.consumer_wait();
      const bool right = has_arrived(words);
      pipeline.consumer_release();
      return right;
    } else if (kind == habit::store_in_bulk) {
      store_in_bulk(g, id, take_words());
    } else if (kind == habit::sync_the_block) {
      __syncthreads();
    } else {
      barrier* arrival = kind == habit::raw_barrier ? reinterpret_cast<barrier*>(g.shared<u64>(1).data())
                                                    : g.shared<barrier>(1).data();
      u32* words = take_words();
      if (g.thread_rank() == 0) init(arrival, g.size());
      g.sync();
      cuda::memcpy_async(g, words, source + first, bytes, *arrival);
      if (kind == habit::bulk_load_in_flight) return true;
      arrival->arrive_and_wait();
      return has_arrived(words);
    }
    return true;
  }

  /// It neither commits nor waits.
  __device__ void store_in_bulk([[maybe_unused]] group& g, [[maybe_unused]] unit id,
                                [[maybe_unused]] u32* words) const {
#if __CUDA_ARCH__ >= 900
    namespace ptx = cuda::ptx;
    for (u32 at = g.thread_rank(); at < stored_words; at += g.size()) words[at] = id;
    ptx::fence_proxy_async();
    g.sync();
    if (g.thread_rank() != 0) return;
    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, stored + id / 2 * stored_words, words, stored_words * 4U);
#endif
  }
};

/// Loads 8 rows of 32 words with the 128-byte swizzle.
struct load_swizzled {
  using unit = u32;
  using barrier = cuda::barrier<cuda::thread_scope_block>;
  static constexpr unsigned alignment = 1024;
  widths warps;
  const CUtensorMap* map;  ///< in device memory
  findings* found;

  __host__ __device__ demand needs(unit id) const {
    return {.shared_bytes = bytes_for<u32, barrier, char>(256, 1, scramble(~id) % 2000), .warps = warps.of(id)};
  }

  __device__ void operator()([[maybe_unused]] group& g, [[maybe_unused]] unit id) const {
#if __CUDA_ARCH__ >= 900
    namespace ptx = cuda::ptx;
    u32* tile = g.shared<u32>(256).data();
    barrier& arrival = g.shared<barrier>(1)[0];
    const int corner[2] = {0, static_cast<int>(id % 1000)};
    if (g.thread_rank() == 0) {
      ptx::fence_proxy_tensormap_generic(ptx::sem_acquire, ptx::scope_sys, map, ptx::n32_t<128>{});
      init(&arrival, 1);
      ptx::fence_proxy_async();
      ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, map, corner,
                                cuda::device::barrier_native_handle(arrival));
      arrival.wait(cuda::device::barrier_arrive_tx(arrival, 1, 1024));
    }
    g.sync();
    const u32 lane = g.warp().thread_rank();
    bool right = true;
    for (u32 row = 0; row < 8; ++row) right &= tile[row * 32 + (lane ^ row * 4)] == (corner[1] + row) * 32 + lane;
    found->note(g, right);
#endif
  }
};

}  // namespace warploom::test
