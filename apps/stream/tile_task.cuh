#pragma once

#include <warploom/warploom.cuh>

#include <cuda/std/bit>

#include "stream/chunking.hpp"
#include "stream/stages.hpp"

namespace warploom::stream {

/// All the stages on one tile, in place. The tile crosses device memory once in each direction.
struct tile_task {
  using unit = std::uint32_t;  // the tile's index in its chunk
  static constexpr bool portable = true;
  static constexpr std::uint32_t lanes = 32;
  static constexpr std::uint32_t rounds = tile_floats / 4 / lanes;
  static_assert(rounds * 4 <= 32, "a lane marks its bright elements in one word");

  float* chunk;

  __host__ __device__ demand needs(unit /*tile*/) const {
    return {.shared_bytes = bytes_for<float4, std::uint16_t>(tile_floats / 4, tile_floats)};
  }

  __host__ __device__ void operator()(group& g, unit tile) const {
    float4* const quads = reinterpret_cast<float4*>(chunk) + std::size_t{tile} * (tile_floats / 4);
    float4* const rate_quads = g.shared<float4>(tile_floats / 4).data();
    std::uint16_t* const bright = g.shared<std::uint16_t>(tile_floats).data();
    float* const rates = &rate_quads->x;
    const std::uint32_t lane = g.thread_rank();

    float4 raw[rounds];
    for (std::uint32_t round = 0; round < rounds; ++round) raw[round] = quads[round * lanes + lane];
    std::uint32_t marks = 0;
    for (std::uint32_t round = 0; round < rounds; ++round) {
      const float4 rate{calibrate(raw[round].x), calibrate(raw[round].y), calibrate(raw[round].z),
                        calibrate(raw[round].w)};
      rate_quads[round * lanes + lane] = rate;
      const std::uint32_t four =
          is_bright(rate.x) + 2 * is_bright(rate.y) + 4 * is_bright(rate.z) + 8 * is_bright(rate.w);
      marks |= four << 4 * round;
    }

    // The bright elements go on one list, so that every lane has work in the costly stage.
    warp w = g.warp();
    std::uint32_t place = w.exclusive_scan<std::uint32_t>(cuda::std::popcount(marks), cuda::std::plus<>{});
    for (; marks != 0; marks &= marks - 1) {
      const std::uint32_t mark = cuda::std::countr_zero(marks);
      bright[place++] = static_cast<std::uint16_t>((mark / 4 * lanes + lane) * 4 + mark % 4);
    }
    const std::uint32_t listed = w.shfl(place, lanes - 1);
    g.sync();
    for (std::uint32_t i = lane; i < listed; i += lanes) rates[bright[i]] = undo_dead_time(rates[bright[i]]);
    g.sync();

    for (std::uint32_t quad = lane; quad < tile_floats / 4; quad += lanes) {
      const float4 rate = rate_quads[quad];
      quads[quad] = {finish(rate.x), finish(rate.y), finish(rate.z), finish(rate.w)};
    }
  }

  __host__ __device__ static float finish(float rate) { return to_display(stabilise(rate)); }
};

}  // namespace warploom::stream
