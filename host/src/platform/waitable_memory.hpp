// Device memory for a stream to wait on.
//
// The driver refuses such a wait in a pool's memory, and `cudaFree` would wait for every kernel. So it is mapped by
// hand.
#pragma once

#include <memory>

#include "platform/cuda_context.hpp"

namespace warploom::detail {

class waitable_memory {
 public:
  waitable_memory(const cuda_context& context, int device, std::size_t least_bytes);
  ~waitable_memory();
  waitable_memory(const waitable_memory&) = delete;
  waitable_memory& operator=(const waitable_memory&) = delete;

  void* data() const { return reinterpret_cast<void*>(address_); }  // NOLINT(performance-no-int-to-ptr)

  /// As `platform::hold_stream`.
  void hold(stream_handle stream, const void* word, u32 value) const;

 private:
  struct driver_calls;

  void release() noexcept;

  const cuda_context& context_;
  std::unique_ptr<const driver_calls> driver_;
  std::size_t bytes_ = 0;
  CUdeviceptr address_ = 0;
  bool mapped_ = false;
};

}  // namespace warploom::detail
