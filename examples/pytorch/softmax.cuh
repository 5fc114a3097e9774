// The softmax of one row, for a Warploom group or a plain block.
#pragma once

#include <cmath>

namespace ragged {

/// Floats for each warp's part of the row's maximum, and of its sum.
inline constexpr unsigned partials = 2 * 32;

template <class Team, class Op>
__device__ float reduce(const Team& team, float value, float* by_warp, Op op) {
  for (int mask = 16; mask != 0; mask /= 2) value = op(value, __shfl_xor_sync(~0U, value, mask));
  if (team.num_threads() == 32) return value;
  if (team.thread_rank() % 32 == 0) by_warp[team.thread_rank() / 32] = value;
  team.sync();
  value = by_warp[0];
  for (unsigned warp = 1; warp < team.num_threads() / 32; ++warp) value = op(value, by_warp[warp]);
  return value;
}

/// `kept` holds the row between the passes, and may be `to`.
template <class Team>
__device__ void softmax_row(const Team& team, const float* from, float* to, unsigned length, float* kept,
                            float* partial) {
  float most = -INFINITY;
  for (unsigned i = team.thread_rank(); i < length; i += team.num_threads()) most = fmaxf(most, kept[i] = from[i]);
  most = reduce(team, most, partial, [](float a, float b) { return fmaxf(a, b); });
  float sum = 0;
  for (unsigned i = team.thread_rank(); i < length; i += team.num_threads()) sum += kept[i] = __expf(kept[i] - most);
  const float scale = 1 / reduce(team, sum, partial + partials / 2, [](float a, float b) { return a + b; });
  for (unsigned i = team.thread_rank(); i < length; i += team.num_threads()) to[i] = kept[i] * scale;
}

}  // namespace ragged
