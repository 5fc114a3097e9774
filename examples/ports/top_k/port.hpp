// The largest scores of each ragged row, in falling order.
#pragma once

#include "contest.hpp"

namespace ports::top_k {

inline constexpr unsigned k = 32;

struct arguments {
  const float* scores;  ///< none is a NaN, and each row has at least `k`
  float* best;          ///< `k` for each row
};

void launch(arguments on, const launch_request& request);
replay plan(arguments on, std::span<const row> rows);

}  // namespace ports::top_k
