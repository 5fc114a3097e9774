// Times a port beside the launches that it replaces, and checks them all.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "row.hpp"

namespace ports {

/// A block for each of `rows`, which lie in device memory, with room for a row of `longest`.
struct launch_request {
  std::span<const row> rows;
  std::uint32_t longest;
  unsigned threads;
  cudaStream_t stream;
};

/// Runs all rows, and returns when they are done.
using replay = std::function<void()>;

struct contest {
  std::string title;
  std::vector<row> rows;
  unsigned most_threads;  ///< the kernel takes any power of two, from 32 up to this
  std::function<void(const launch_request&)> launch;
  std::function<replay(std::span<const row>)> plan;
  std::function<void()> clear;
  std::function<bool()> is_right;
};

/// Prints a table, and throws if any result differs from the serial one.
void hold(const contest& entry);

/// That a block can have.
int most_shared_bytes();

/// What a program returns without a GPU, so that CTest counts it as skipped.
int skip_without_gpu();

}  // namespace ports
