// What happens to each element: the corrections that a photon counter's raw readings need.
#pragma once

#include <cuda_runtime_api.h>

#include <cmath>

namespace warploom::stream {

inline constexpr float dark_level = 100;
inline constexpr float full_scale = 4000;

/// A raw reading as a fraction of full scale.
__host__ __device__ inline float calibrate(float raw) { return (raw - dark_level) * (1 / full_scale); }

/// True for 5% of uniformly random readings.
__host__ __device__ inline bool is_bright(float rate) { return rate > 0.95F; }

/// The costly stage, for bright readings only. A busy counter misses photons, and reports n exp(-0.3 n) for a true
/// rate n. This solves for n by iteration.
__host__ __device__ inline float undo_dead_time(float rate) {
  float true_rate = rate;
  for (int step = 0; step < 32; ++step) true_rate = rate * expf(0.3F * true_rate);
  return true_rate;
}

/// The Anscombe transform, which makes counting noise independent of brightness.
__host__ __device__ inline float stabilise(float rate) { return 2 * sqrtf(fmaxf(rate, 0) * full_scale + 0.375F); }

__host__ __device__ inline float to_display(float value) { return fminf(value * 1.5F, 255); }

}  // namespace warploom::stream
