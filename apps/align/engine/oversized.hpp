#pragma once

#include <warploom/warploom.hpp>

#include <span>

#include "align/input/workload.hpp"
#include "align/kernel/pair_unit.hpp"

namespace warploom::align {

/// Throws if a unit needs more memory than the runtime can give it. The message names the pair by
/// its ids, where the runtime could name only its position.
void refuse_oversized(std::span<const pair_unit> units, const runtime_info& info, const workload& work,
                      std::span<const io::sequence_pair> pairs);

}  // namespace warploom::align
