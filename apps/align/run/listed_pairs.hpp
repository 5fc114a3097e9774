#pragma once

#include <warploom/warploom.hpp>

#include <cstdint>
#include <vector>

#include "align/input/scoring.hpp"
#include "align/input/workload.hpp"
#include "align/ranks/ranks.hpp"

namespace warploom::align {

/// Aligns `work.pairs` all at once, and reports on standard error. Every rank must call it, and
/// rank 0 gets the scores.
std::vector<std::int64_t> align_listed_pairs(const workload& work, const scoring& rules, const options& settings,
                                             const ranks& job, bool compare);

}  // namespace warploom::align
