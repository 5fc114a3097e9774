#include "bench/memory_use.hpp"

#include <unistd.h>

#include <fstream>
#include <stdexcept>

#include "common/cuda_resources.hpp"

namespace warploom::bench {

std::int64_t memory_in_use() {
  std::int64_t virtual_pages = 0;
  std::int64_t resident_pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages)) {
    throw std::runtime_error("cannot read /proc/self/statm");
  }
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  WARPLOOM_APP_CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
  return resident_pages * ::sysconf(_SC_PAGESIZE) + static_cast<std::int64_t>(total_bytes - free_bytes);
}

}  // namespace warploom::bench
