#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace warploom::chains {

/// A small random generator that gives the same numbers on the host and the device.
class noise {
 public:
  __host__ __device__ noise(std::uint32_t seed, std::uint32_t stream) : state_(mix(mix(seed) + stream)) {}

  /// In [0, 1).
  __host__ __device__ float uniform() { return static_cast<float>(next() >> 8) * 0x1p-24F; }

  /// Mean 0, variance 1 and close to normal: the sum of four random bytes.
  __host__ __device__ float normal() {
    const std::uint32_t bits = next();
#ifdef __CUDA_ARCH__
    const std::uint32_t sum = __dp4a(bits, 0x01010101U, 0U);
#else
    const std::uint32_t sum = (bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24);
#endif
    return (static_cast<float>(sum) - 510) * (1 / 147.8F);
  }

 private:
  __host__ __device__ static std::uint32_t mix(std::uint32_t bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return bits ^ bits >> 16;
  }

  /// A congruential step, whose strong high half is folded into its weak low half.
  __host__ __device__ std::uint32_t next() {
    state_ = state_ * 747796405U + 2891336453U;
    return state_ ^ state_ >> 16;
  }

  std::uint32_t state_;
};

}  // namespace warploom::chains
