// What the system says that this process holds.
#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace warploom::test {

inline constexpr double mebibyte = 1 << 20;

/// Pinned memory included.
inline double resident_mebibytes() {
  double mapped = 0;
  double resident = 0;
  std::ifstream{"/proc/self/statm"} >> mapped >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / mebibyte;
}

/// Of the whole GPU, so the test must have that to itself.
inline double used_device_mebibytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  return static_cast<double>(total - free) / mebibyte;
}

}  // namespace warploom::test
