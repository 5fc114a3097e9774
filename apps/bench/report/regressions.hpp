#pragma once

#include <iosfwd>

#include "bench/report/result.hpp"

namespace warploom::bench {

/// Prints Warploom's median in each case that both reports hold, and returns how many of them regressed: those that
/// are slower by more than the fraction `tolerance`, or no longer verified. Throws if the reports share no case.
int report_regressions(const report& before, const report& after, double tolerance, std::ostream& out);

}  // namespace warploom::bench
