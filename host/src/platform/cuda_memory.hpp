// Device and mapped memory from CUDA's stream-ordered pools, since `cudaFree` and `cudaFreeHost` wait for every kernel.
#pragma once

#include <array>
#include <atomic>

#include "platform/cuda_calls.hpp"

namespace warploom::detail {

/// Its members are those of `platform`.
class cuda_memory {
 public:
  cuda_memory(const cuda_context& context, int device, std::size_t device_bytes, bool pool_mapped);
  ~cuda_memory();
  cuda_memory(const cuda_memory&) = delete;
  cuda_memory& operator=(const cuda_memory&) = delete;

  /// Whether the driver has no pool of host memory to offer.
  bool keeps_mapped() const { return pool_of(memory_kind::mapped) == nullptr; }

  std::byte* allocate(memory_kind kind, std::size_t bytes);
  void release(memory_kind kind, std::byte* memory, std::size_t bytes) noexcept;
  bool owes_memory() const noexcept;
  void return_memory() noexcept;

 private:
  cudaMemPool_t pool_of(memory_kind kind) const { return pools_[static_cast<std::size_t>(kind)]; }
  std::atomic<std::size_t>& unused_of(memory_kind kind) { return unused_[static_cast<std::size_t>(kind)]; }
  cudaMemPool_t try_host_pool(int device);
  template <class Call>
  void in_any_context(Call call) noexcept;
  void trim(memory_kind kind, cudaStream_t stream) noexcept;

  const cuda_context& context_;
  std::size_t device_bytes_;
  owned_stream stream_;  ///< has nothing else, so that nothing holds a release up
  std::array<cudaMemPool_t, 2> pools_{};
  std::array<std::atomic<std::size_t>, 2> unused_{};  ///< roughly what was released, and neither reused nor returned
};

}  // namespace warploom::detail
