// The vector instructions that the host's loops may use, chosen when the program runs.
#pragma once

#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
#define WARPLOOM_X86
#define WARPLOOM_AVX2 __attribute__((target("avx2")))
#define WARPLOOM_AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl")))

namespace warploom::detail {

inline bool has_avx2() { return __builtin_cpu_supports("avx2"); }

inline bool has_avx512() {
  return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}

}  // namespace warploom::detail
#endif
