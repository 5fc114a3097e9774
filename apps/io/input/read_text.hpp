#pragma once

#include <string>

#include "io/input/input_error.hpp"

namespace warploom::io {

/// What messages call the input at `path`.
std::string input_name(const std::string& path);

/// The contents of a file, or of standard input if `path` is "-": decompressed if it is gzip, and with plain spaces for
/// no-break ones. It never seeks. Throws input_error for what is cut short, damaged or not text, and for standard input
/// that was read before.
std::string read_text(const std::string& path);

}  // namespace warploom::io
