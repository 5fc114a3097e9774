#pragma once

#include <cstdint>

namespace ports {

/// One piece of a ragged input: a block's work, or a unit.
struct row {
  std::uint32_t id;
  std::uint32_t first;
  std::uint32_t count;
  std::uint32_t work;      ///< about how long it takes, on any scale. Both sides start the largest first
  std::uint16_t part = 0;  ///< several blocks may share a row
  std::uint16_t parts = 1;
};

}  // namespace ports
