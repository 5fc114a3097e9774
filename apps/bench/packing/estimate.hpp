#pragma once

#include "bench/packing/job.hpp"
#include "bench/session.hpp"

namespace warploom::bench {

/// What the hardware allows, from times taken on the device. It is the largest of three, and its variant says which:
///   - the longest unit, run alone on an SM;
///   - the sum over the units of bytes times time alone, divided by the GPU's shared memory;
///   - the same steps in tables small enough for full occupancy.
/// It shows where time is left to win, and is not a proven bound.
outcome estimate(job& work);

}  // namespace warploom::bench
