#pragma once

#include <warploom/warploom.hpp>

#include "align/input/scoring.hpp"
#include "align/input/workload.hpp"
#include "align/ranks/ranks.hpp"
#include "align/run/row_writer.hpp"

namespace warploom::align {

/// Aligns every query with every target, writes the rows as they come, and reports on standard
/// error. Every rank must call it, and only rank 0 has `rows`.
void align_all_pairs(const workload& work, const scoring& rules, const options& settings, const ranks& job,
                     row_writer* rows, bool show_progress);

}  // namespace warploom::align
