#pragma once

#include <string>

#include "io/input/input_error.hpp"

namespace warploom::io {

/// The contents of a file, decompressed if it is gzip, with plain spaces for no-break ones. It never seeks.
/// Throws input_error for what is cut short, damaged or not text.
std::string read_text(const std::string& path);

}  // namespace warploom::io
