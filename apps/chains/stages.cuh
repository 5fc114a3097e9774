// The three stages, for a warp. Warploom's tasks and every rival run these same functions: `Warp` is warploom::warp
// or a cooperative-groups tile.
#pragma once

#include <cmath>
#include <cstdint>

#include "chains/chains.hpp"
#include "chains/noise.hpp"

namespace warploom::chains {

inline constexpr std::uint32_t warp_lanes = 32;

/// How far the middle stage's loop is unrolled. Warploom's warps are all at different places in the code, so there a
/// short loop wins by staying in the instruction cache. The rivals that could gain from the full length try both.
inline constexpr int short_unroll = 10;
inline constexpr int full_unroll = tile_floats / warp_lanes;

/// Sums over points (x, y).
struct moments {
  float x, y, xx, yy, xy;

  __host__ __device__ void add_point(float point_x, float point_y) {
    *this += {point_x, point_y, point_x * point_x, point_y * point_y, point_x * point_y};
  }
  __host__ __device__ void operator+=(const moments& other) {
    x += other.x;
    y += other.y;
    xx += other.xx;
    yy += other.yy;
    xy += other.xy;
  }
  /// These three are `tile_floats` times their names.
  [[nodiscard]] __host__ __device__ float variance_x() const { return xx - x * x * (1.0F / tile_floats); }
  [[nodiscard]] __host__ __device__ float variance_y() const { return yy - y * y * (1.0F / tile_floats); }
  [[nodiscard]] __host__ __device__ float covariance() const { return xy - x * y * (1.0F / tile_floats); }
};

template <class Warp, class T>
__host__ __device__ __forceinline__ T warp_sum(Warp& warp, T value) {
  for (std::uint32_t distance = warp_lanes / 2; distance != 0; distance /= 2) value += warp.shfl_xor(value, distance);
  return value;
}

/// One thread's share of a chain's tiles, when `threads` read them together.
__host__ __device__ __forceinline__ moments read_tiles(const float* tiles, std::uint32_t chain, std::uint32_t rank,
                                                       std::uint32_t threads) {
  constexpr std::uint32_t quads = tile_floats / 4;
  static_assert(quads * 4 == tile_floats);
  const auto* const pair = reinterpret_cast<const float4*>(tiles) + std::size_t{chain} * 2 * quads;
  moments sums{};
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(pair));
#pragma unroll 4
#endif
  for (std::uint32_t first = 0; first < quads; first += threads) {
    // Loading zeros past the end, and not branching, lets several loads be in flight.
    const float4 x = first + rank < quads ? pair[first + rank] : float4{};
    const float4 y = first + rank < quads ? pair[quads + first + rank] : float4{};
    sums.add_point(x.x, y.x);
    sums.add_point(x.y, y.y);
    sums.add_point(x.z, y.z);
    sums.add_point(x.w, y.w);
  }
  return sums;
}

__host__ __device__ inline statistics fit_line(const moments& sums) {
  const float variances = sums.variance_x() * sums.variance_y();
  if (!(variances > 0)) return {};
  const float slope = sums.covariance() / sums.variance_x();
  return {.correlation = sums.covariance() / sqrtf(variances),
          .slope = slope,
          .deviation_x = sqrtf(sums.variance_x() / tile_floats),
          .deviation_residual = sqrtf(fmaxf(sums.variance_y() - slope * sums.covariance(), 0) / tile_floats)};
}

/// Writes the chain's result but for its standard error.
template <class Warp>
__host__ __device__ __forceinline__ statistics first_stage(Warp& warp, const chain_arrays& arrays,
                                                           std::uint32_t chain) {
  const statistics fit = fit_line(warp_sum(warp, read_tiles(arrays.tiles, chain, warp.thread_rank(), warp_lanes)));
  if (warp.thread_rank() == 0) arrays.results[chain] = fit.early_result();
  return fit;
}

/// Simulates a pair of tiles from `fit`, and writes their slope to slopes[replicate].
template <int Unroll = short_unroll, class Warp>
__host__ __device__ __forceinline__ void middle_stage(Warp& warp, const statistics& fit, std::uint32_t chain,
                                                      std::uint32_t replicate, float* slopes) {
  noise random(chain, replicate * warp_lanes + warp.thread_rank());
  moments sums{};
  const auto add_point = [&] {
    const float x = fit.deviation_x * random.normal();
    sums.add_point(x, fit.slope * x + fit.deviation_residual * random.normal());
  };
#ifdef __CUDA_ARCH__
#pragma unroll Unroll
#endif
  for (std::uint32_t round = 0; round < tile_floats / warp_lanes; ++round) add_point();
  if (warp.thread_rank() < tile_floats % warp_lanes) add_point();
  // A slope needs no yy.
  sums = {warp_sum(warp, sums.x), warp_sum(warp, sums.y), warp_sum(warp, sums.xx), 0, warp_sum(warp, sums.xy)};
  if (warp.thread_rank() == 0) slopes[replicate] = sums.covariance() / sums.variance_x();
}

/// The standard deviation of the replicates' slopes is the standard error of the chain's.
template <class Warp>
__host__ __device__ __forceinline__ void last_stage(Warp& warp, const float* slopes, chain_result& result) {
  float sum = 0;
  for (std::uint32_t i = warp.thread_rank(); i < replicates; i += warp_lanes) sum += slopes[i];
  const float mean = warp_sum(warp, sum) / replicates;
  float squares = 0;
  for (std::uint32_t i = warp.thread_rank(); i < replicates; i += warp_lanes) {
    squares += (slopes[i] - mean) * (slopes[i] - mean);
  }
  squares = warp_sum(warp, squares);
  if (warp.thread_rank() == 0) result.standard_error = sqrtf(squares / (replicates - 1));
}

}  // namespace warploom::chains
