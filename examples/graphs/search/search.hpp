#pragma once

#include <cstdint>
#include <vector>

#include <warploom/warploom.hpp>

#include "io/csr_matrix.hpp"

namespace search {

inline constexpr std::int32_t unreached = -1;

/// How many edges each vertex lies from `source`, or `unreached`. A row lists the vertices that its edges lead to.
std::vector<std::int32_t> find_depths(warploom::backend where, const warploom::io::csr_matrix& graph,
                                      std::int32_t source);

}  // namespace search
