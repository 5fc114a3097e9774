#pragma once

#include <cstdint>

namespace warploom::bench {

/// The process's resident host memory, pinned pages included, plus the device memory in use.
std::int64_t memory_in_use();

}  // namespace warploom::bench
