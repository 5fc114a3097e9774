#pragma once

#include "bench/session.hpp"

namespace warploom::bench {

/// Round trips, overlapping and chained batches, and empty units in bulk.
void run_overheads(session& bench);

/// Time and memory as a one-shot batch grows from 100k units to 10M.
void run_scaling(session& bench);

/// Units of unequal shared-memory need, replayed and one-shot, beside every rival.
void run_packing(session& bench);

}  // namespace warploom::bench
