// Words that several threads share, and the fences that order them.
//
// On the GPU every access is relaxed, and a protocol places its own fences. On the host every access is acquire or
// release and the one-way fences are empty, which is free on x86 and lets ThreadSanitizer follow the protocol.
//
// Comments name each protocol in brackets, at the end of a line. A store that "publishes" a name follows a release
// fence. A load that "reads" it is followed by the fence that "acquires" it. tests/compile/fences.py holds the names,
// and checks all three in the compiled worker.
#pragma once

#include <type_traits>

#include <warploom/device/base/config.hpp>
#include <warploom/device/base/cpu_lane.hpp>

namespace warploom::detail {

enum class scope {
  block,   ///< shared memory
  device,  ///< device memory
  system,  ///< mapped host memory, where PCIe offers no read-modify-write
};

/// Comes before each access on the host. Lanes there switch only where they meet or spin, unless the build asks for
/// more.
inline void before_access() {
#ifdef WARPLOOM_PREEMPT_LANES
  cpu::preempt();
#endif
}

#ifdef __CUDA_ARCH__
#define WARPLOOM_ATOMIC(on_gpu, on_host) \
  static_assert(Scope != scope::system); \
  return on_gpu(reinterpret_cast<native*>(&value), operand)
#else
#define WARPLOOM_ATOMIC(on_gpu, on_host) \
  static_assert(Scope != scope::system); \
  before_access();                       \
  return on_host(&value, operand, __ATOMIC_ACQ_REL)
#endif

/// Its loads are atomic, so the compiler can never turn them into `ld.global.nc`.
template <class T, scope Scope>
struct word {
  static_assert(std::is_same_v<T, u32> || std::is_same_v<T, u64>);
  using native = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;

  T value;

  WARPLOOM_FN T load() const {
#ifdef __CUDA_ARCH__
    T result;
    if constexpr (Scope == scope::block) {
      result = *static_cast<const volatile T*>(&value);
    } else if constexpr (Scope == scope::device && sizeof(T) == 4) {
      asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(result) : "l"(&value) : "memory");
    } else if constexpr (Scope == scope::device) {
      asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(result) : "l"(&value) : "memory");
    } else if constexpr (sizeof(T) == 4) {
      asm volatile("ld.relaxed.sys.global.u32 %0, [%1];" : "=r"(result) : "l"(&value) : "memory");
    } else {
      asm volatile("ld.relaxed.sys.global.u64 %0, [%1];" : "=l"(result) : "l"(&value) : "memory");
    }
    return result;
#else
    before_access();
    return __atomic_load_n(&value, __ATOMIC_ACQUIRE);
#endif
  }

  WARPLOOM_FN void store(T operand) {
#ifdef __CUDA_ARCH__
    if constexpr (Scope == scope::block) {
      *static_cast<volatile T*>(&value) = operand;
    } else if constexpr (Scope == scope::device && sizeof(T) == 4) {
      asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(&value), "r"(operand) : "memory");
    } else if constexpr (Scope == scope::device) {
      asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(&value), "l"(operand) : "memory");
    } else if constexpr (sizeof(T) == 4) {
      asm volatile("st.relaxed.sys.global.u32 [%0], %1;" ::"l"(&value), "r"(operand) : "memory");
    } else {
      asm volatile("st.relaxed.sys.global.u64 [%0], %1;" ::"l"(&value), "l"(operand) : "memory");
    }
#else
    before_access();
    __atomic_store_n(&value, operand, __ATOMIC_RELEASE);
#endif
  }

  // Each of these returns the value that it replaced.
  WARPLOOM_FN T add(T operand) { WARPLOOM_ATOMIC(atomicAdd, __atomic_fetch_add); }
  WARPLOOM_FN T subtract(T operand) { return add(T{0} - operand); }
  WARPLOOM_FN T set_bits(T operand) { WARPLOOM_ATOMIC(atomicOr, __atomic_fetch_or); }
  WARPLOOM_FN T keep_bits(T operand) { WARPLOOM_ATOMIC(atomicAnd, __atomic_fetch_and); }
  WARPLOOM_FN T exchange(T operand) { WARPLOOM_ATOMIC(atomicExch, __atomic_exchange_n); }

  // These two return nothing. The assembler would make a later fence wait for the others' answers, used or not.
  WARPLOOM_FN void post_add(T operand) {
    static_assert(Scope == scope::device && sizeof(T) == 8);
    WARPLOOM_EITHER(asm volatile("red.relaxed.gpu.global.add.u64 [%0], %1;" ::"l"(&value), "l"(operand) : "memory"),
                    add(operand));
  }
  WARPLOOM_FN void post_keep_bits(T operand) {
    static_assert(Scope == scope::device && sizeof(T) == 4);
    WARPLOOM_EITHER(asm volatile("red.relaxed.gpu.global.and.b32 [%0], %1;" ::"l"(&value), "r"(operand) : "memory"),
                    keep_bits(operand));
  }

  // As `add(1)` and `subtract(1)`. The assembler turns those into a dozen instructions, in case other lanes join in.
  WARPLOOM_FN T count_up() { return WARPLOOM_EITHER(atomicInc(&value, ~0U - 1), add(1)); }
  WARPLOOM_FN T count_down() { return WARPLOOM_EITHER(atomicDec(&value, ~0U - 1), subtract(1)); }

  WARPLOOM_FN T compare_exchange(T expected, T desired) {
    static_assert(Scope != scope::system);
#ifdef __CUDA_ARCH__
    return atomicCAS(reinterpret_cast<native*>(&value), expected, desired);
#else
    before_access();
    __atomic_compare_exchange_n(&value, &expected, desired, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return expected;
#endif
  }

  WARPLOOM_FN void lower_to(T operand) {
    static_assert(Scope != scope::system);
#ifdef __CUDA_ARCH__
    atomicMin(reinterpret_cast<native*>(&value), operand);
#else
    for (T seen = load(); operand < seen; seen = load()) compare_exchange(seen, operand);
#endif
  }

  WARPLOOM_FN void raise_to(T operand) {
    static_assert(Scope != scope::system);
#ifdef __CUDA_ARCH__
    atomicMax(reinterpret_cast<native*>(&value), operand);
#else
    for (T seen = load(); seen < operand; seen = load()) compare_exchange(seen, operand);
#endif
  }
};

#undef WARPLOOM_ATOMIC

template <class T>
using block_word = word<T, scope::block>;
template <class T>
using device_word = word<T, scope::device>;
template <class T>
using mapped_word = word<T, scope::system>;

/// Stores two adjacent words with one instruction. `first` is aligned to 16 bytes.
WARPLOOM_FN void store_pair(device_word<u64>& first, u64 one, [[maybe_unused]] device_word<u64>& second, u64 two) {
#ifdef __CUDA_ARCH__
  asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(&first), "l"(one), "l"(two) : "memory");
#else
  first.store(one);
  second.store(two);
#endif
}

// Hopper has one-way fences: its acquire does not wait for the thread's own stores, and its release keeps the cache.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ >= 13
#define WARPLOOM_FENCE(order, reach) asm volatile("fence." order "." reach ";" ::: "memory")
#elif defined(__CUDA_ARCH__)
#define WARPLOOM_FENCE(order, reach) asm volatile("fence.acq_rel." reach ";" ::: "memory")
#else
#define WARPLOOM_FENCE(order, reach) static_cast<void>(0)
#endif

/// Orders everything before it ahead of the stores after it.
template <scope Scope>
WARPLOOM_FN void release_fence() {
  if constexpr (Scope == scope::block) WARPLOOM_FENCE("release", "cta");
  if constexpr (Scope == scope::device) WARPLOOM_FENCE("release", "gpu");
  if constexpr (Scope == scope::system) WARPLOOM_FENCE("release", "sys");
}

/// Orders the loads before it ahead of everything after it. Beyond a block it drops the SM's L1 cache, which is what
/// lets a resident kernel see memory that was rewritten.
template <scope Scope>
WARPLOOM_FN void acquire_fence() {
  if constexpr (Scope == scope::block) WARPLOOM_FENCE("acquire", "cta");
  if constexpr (Scope == scope::device) WARPLOOM_FENCE("acquire", "gpu");
  if constexpr (Scope == scope::system) WARPLOOM_FENCE("acquire", "sys");
}

#undef WARPLOOM_FENCE

/// Orders a store ahead of a later load, between host and device. Only the parking handshake needs that.
WARPLOOM_FN void full_fence() {
#if defined(__CUDA_ARCH__)
  asm volatile("fence.sc.sys;" ::: "memory");
#elif defined(__SANITIZE_THREAD__)
  static u32 meeting_point;  // ThreadSanitizer does not model fences
  __atomic_fetch_add(&meeting_point, 1, __ATOMIC_SEQ_CST);
#else
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

}  // namespace warploom::detail
