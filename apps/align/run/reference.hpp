#pragma once

#include <cstdint>
#include <string_view>

#include "align/input/scoring.hpp"

namespace warploom::align {

/// The best local alignment score, computed in the plainest way. It is what the kernel is checked against.
std::int64_t reference_score(std::string_view query, std::string_view target, const scoring& rules);

}  // namespace warploom::align
