// One warp's products of 16 x 16 and 16 x 8 halves, and the loads of their operands.
#pragma once

#include <cuda_fp16.h>

namespace ports::attention {

/// Four 8 x 8 matrices. Lane l has row l / 4 of each, and the two columns from l % 4 * 2.
struct fragment {
  unsigned pairs[4];
};

/// Each lane gives a row of 16 bytes: lanes 0 to 7 those of the first matrix, and so on.
template <bool Transposed>
__device__ __forceinline__ fragment load_matrices(const uint4* row) {
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(row));
  fragment got;
  if constexpr (Transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(got.pairs[0]), "=r"(got.pairs[1]), "=r"(got.pairs[2]), "=r"(got.pairs[3])
                 : "r"(address));
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(got.pairs[0]), "=r"(got.pairs[1]), "=r"(got.pairs[2]), "=r"(got.pairs[3])
                 : "r"(address));
  }
  return got;
}

/// Adds the product of `left` and one half of `right` to `sums`.
__device__ __forceinline__ void multiply_add(float (&sums)[4], const fragment& left, const fragment& right,
                                             unsigned half) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
      "%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(left.pairs[0]), "r"(left.pairs[1]), "r"(left.pairs[2]), "r"(left.pairs[3]), "r"(right.pairs[2 * half]),
        "r"(right.pairs[2 * half + 1]));
}

__device__ __forceinline__ unsigned pair_of(float first, float second) {
  const __half2_raw both = __floats2half2_rn(first, second);
  return both.x | both.y << 16;
}

}  // namespace ports::attention
