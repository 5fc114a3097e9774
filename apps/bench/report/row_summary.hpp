#pragma once

#include "bench/report/figures.hpp"

namespace warploom::bench {

/// Adds the findings of the suites that run rows: ordinary, held-out, and the scenarios.
void summarise_rows(std::span<const result> results, std::vector<finding>& findings);

}  // namespace warploom::bench
