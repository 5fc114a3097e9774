#pragma once

#include <iosfwd>
#include <span>

#include "stream/pipeline.hpp"

namespace warploom::stream {

/// Times Warploom and the rivals from a pinned input to a pinned output, and prints the table and the rates.
/// Throws std::runtime_error if a method's output differs from `expected`, the results for this seed's readings.
void compare(pipeline& warploom, const chunking& chunks, std::uint64_t seed, std::span<const float> expected,
             std::ostream& out);

}  // namespace warploom::stream
