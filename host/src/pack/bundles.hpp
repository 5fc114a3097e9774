// Getting narrow units, and their sizes, to where their bundles can read them. Both do nothing for other units.
#pragma once

#include "pack/packing.hpp"

namespace warploom::detail {

/// Copies them to mapped memory that the batch holds.
void stage_bundles(packed_batch& packed, memory_cache& cache, const host_units& units);

/// Copies them to device memory that the plan holds.
void upload_bundles(plan_state& plan, const host_units& units);

}  // namespace warploom::detail
