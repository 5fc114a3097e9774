// The text form of a ragged array: a line for each segment, with spaces between its keys.
#pragma once

#include <iosfwd>
#include <string>

#include "sort/ragged_array.hpp"

namespace warploom::sort {

/// Reads a file, or standard input if `path` is "-". Throws io::input_error, naming the line, for a bad key.
ragged_array read_segments(const std::string& path);

void write_segments(std::ostream& out, const ragged_array& array);

}  // namespace warploom::sort
