#pragma once

#include <cstdint>
#include <functional>

namespace warploom::bench {

/// The body of an empty unit. In timed runs `total` is null and it does nothing. In the one run that verifies a
/// method, unit i adds i + 1 to `total`.
struct tally {
  unsigned long long* total = nullptr;
  bool in_order = false;    ///< a unit counts only if all the earlier ones have
  std::uint32_t warps = 1;  ///< a unit's width, in the widths suite and in a spawn tree
};

/// The total after units 0 to `units` - 1 have each run once.
inline unsigned long long full_tally(std::uint32_t units) { return units * (units + 1ULL) / 2; }

/// Does a case's work once, and returns when it is complete.
using runner = std::function<void()>;

#ifdef __CUDACC__
__device__ inline void count_unit(tally body, std::uint32_t index, std::uint32_t lane) {
  if (body.total == nullptr || lane != 0) return;
  const unsigned long long share = index + 1ULL;
  if (body.in_order) {
    const unsigned long long earlier = index * share / 2;
    atomicCAS(body.total, earlier, earlier + share);
  } else {
    atomicAdd(body.total, share);
  }
}
#endif

}  // namespace warploom::bench
