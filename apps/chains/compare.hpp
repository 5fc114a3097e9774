#pragma once

#include <iosfwd>
#include <span>

#include "chains/chain_runner.hpp"

namespace warploom::chains {

/// Times Warploom and each rival on tiles that are already on the GPU, and prints the table.
/// Throws std::runtime_error if a method's results do not agree with `expected`.
void compare(chain_runner& warploom, std::span<const float> tiles, std::span<const chain_result> expected,
             std::ostream& out);

}  // namespace warploom::chains
