// The CUDA context that a runtime lives in, and how a thread enters it and leaves no trace.
//
// `cudaSetDevice` cannot do that: going back would create a context on a device that the thread never used, or replace
// one that the thread had made for itself.
#pragma once

#include <cuda.h>

#include <warploom/host/platform.hpp>

#include "support/exit_guard.hpp"

namespace warploom::detail {

/// The driver's functions, which the CUDA runtime looks up. So a program starts on a machine that has no driver.
struct driver_calls {
  static const driver_calls& real();

  decltype(&cuCtxGetCurrent) current;
  decltype(&cuCtxPushCurrent) push;
  decltype(&cuCtxPopCurrent) pop;
  decltype(&cuCtxGetId) id_of;
  CUresult (*current_device)(CUdevice*);
  CUresult (*context_of)(CUstream, CUcontext*);
  decltype(&cuThreadExchangeStreamCaptureMode) exchange_capture_mode;
  /// Starts the context that the CUDA runtime uses for a device, without making it current.
  CUresult (*start_primary)(CUcontext*, CUdevice);
};

inline bool is_default_stream(stream_handle stream) {
  return stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

class cuda_context {
 public:
  /// The calling thread's context if that is on `device`, and otherwise the device's primary one.
  cuda_context(const driver_calls& driver, int device);

  CUcontext get() const { return context_; }
  device_state state() const noexcept;

  /// The context that the calling thread means by `stream`. That of a default stream is its own, if it has one on this
  /// device.
  CUcontext home_of(stream_handle stream) const;

 private:
  friend class call_scope;
  CUcontext current_on_device() const;
  CUcontext successor() const noexcept;

  const driver_calls& driver_;
  int device_;
  CUcontext context_;
  unsigned long long id_ = 0;  ///< a primary context keeps its handle through a reset, but not this
};

/// Makes a context current, and keeps these calls from spoiling a graph capture elsewhere in the program.
class call_scope {
 public:
  /// Throws, naming the cause, unless `owner` is usable. Enters `other` instead, if that is not null.
  explicit call_scope(const cuda_context& owner, CUcontext other = nullptr);
  /// Enters only if `owner` is usable.
  call_scope(std::nothrow_t, const cuda_context& owner) noexcept;
  /// Enters only if `owner` has been reset. It starts the device's primary context anew, and enters that.
  struct after_reset {};
  call_scope(after_reset, const cuda_context& owner) noexcept;
  ~call_scope();
  call_scope(const call_scope&) = delete;
  call_scope& operator=(const call_scope&) = delete;

  explicit operator bool() const { return entered_; }

 private:
  void enter(CUcontext wanted) noexcept;

  const driver_calls& driver_;
  std::optional<exit_delay> delay_{std::in_place};
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  bool entered_ = false;
  bool pushed_ = false;
};

}  // namespace warploom::detail
