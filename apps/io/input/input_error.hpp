#pragma once

#include <stdexcept>

namespace warploom::io {

/// All that the readers throw. The message is one line: "FILE:LINE: cause", or "FILE: cause".
struct input_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace warploom::io
