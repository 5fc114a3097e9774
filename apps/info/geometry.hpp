#pragma once

#include <warploom/warploom.hpp>

namespace warploom::info {

/// What a runtime reports whose only task does nothing.
runtime_info empty_runtime_info(const options& settings);

}  // namespace warploom::info
