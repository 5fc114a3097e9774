// Asynchronous copies and barriers in shared memory. A block's die with it, but a unit's would outlive it. The CPU back
// end has neither.
#pragma once

#include <warploom/device/base/config.hpp>

namespace warploom::detail {

/// Waits for this thread's `cp.async` loads and bulk stores, committed or not. A bulk load reports only to its barrier.
WARPLOOM_FN void finish_async_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  // Without `.read` the wait would also drop the L1 cache.
  asm volatile(
      "cp.async.commit_group; cp.async.bulk.commit_group; cp.async.wait_group 0; cp.async.bulk.wait_group.read 0;" ::
          : "memory");
#elif defined(__CUDA_ARCH__)
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Orders what earlier units did with shared memory before this thread's bulk copies.
WARPLOOM_FN void order_before_async_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

/// Hopper keeps a valid barrier in a cache, and some day writes it back over whatever has taken its place. This does so
/// now. It leaves a word that holds no barrier as it is.
WARPLOOM_FN void invalidate_barrier([[maybe_unused]] void* word) {
#ifdef __CUDA_ARCH__
  asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(static_cast<u32>(__cvta_generic_to_shared(word))) : "memory");
#endif
}

}  // namespace warploom::detail
