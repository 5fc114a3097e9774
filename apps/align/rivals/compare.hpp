#pragma once

#include <iosfwd>

#include "align/engine/aligner.hpp"

namespace warploom::align {

/// Times Warploom and the ordinary launches on `input`, which `engine` holds and has just aligned on the GPU.
/// Prints a table for replay and one for one-shot runs, and throws if any method's scores differ from those.
void compare_with_rivals(aligner& engine, const encoded_input& input, std::ostream& out);

}  // namespace warploom::align
