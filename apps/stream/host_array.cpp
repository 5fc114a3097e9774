#include "stream/host_array.hpp"

#include <sys/mman.h>

#include <new>

#include "common/cuda_resources.hpp"

namespace warploom::stream {

host_array::host_array(std::size_t size) {
  void* const memory =
      ::mmap(nullptr, size * sizeof(float), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  values_ = {static_cast<float*>(memory), size};
  ::madvise(memory, values_.size_bytes(), MADV_HUGEPAGE);  // only advice, so a refusal does not matter
}

host_array::~host_array() {
  if (pinned_) static_cast<void>(cudaHostUnregister(values_.data()));
  ::munmap(values_.data(), values_.size_bytes());
}

void host_array::pin() {
  WARPLOOM_APP_CUDA(cudaHostRegister(values_.data(), values_.size_bytes(), cudaHostRegisterDefault));
  pinned_ = true;
}

}  // namespace warploom::stream
