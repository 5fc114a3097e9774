// Calling the CUDA runtime from a library: checked results and owned handles.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include <warploom/host/error.hpp>

#include "platform/cuda_context.hpp"
#include "support/text.hpp"

namespace warploom::detail {

inline std::string describe_status(cudaError_t status) {
  return text(cudaGetErrorName(status), " (", cudaGetErrorString(status), ")");
}

/// Takes the error off the calling thread as well, where the program's own next check would find it.
inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw error{text(doing, " failed: ", describe_status(status))};
}

inline void check_driver(CUresult status, const char* doing) { check(static_cast<cudaError_t>(status), doing); }

/// A function of the driver's.
template <class Function>
Function look_up(const char* name) {
  constexpr unsigned version = 12000;  // whose signatures these are
  void* address = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &address, version, cudaEnableLegacyStream), "looking into the driver");
  if (address == nullptr) throw error{text("the NVIDIA driver has no ", name, "; Warploom needs one for CUDA 12")};
  return reinterpret_cast<Function>(address);
}

/// For destructors. After a fault these calls fail, and nothing is to be done about it.
inline void ignore(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
}

/// A context takes its streams and events with it, and the driver would crash on their handles.
struct destroy_in {
  const cuda_context* context = nullptr;

  void operator()(cudaStream_t stream) const {
    if (const call_scope scope{std::nothrow, *context}) ignore(cudaStreamDestroy(stream));
  }
  void operator()(cudaEvent_t event) const {
    if (const call_scope scope{std::nothrow, *context}) ignore(cudaEventDestroy(event));
  }
};

using owned_stream = std::unique_ptr<CUstream_st, destroy_in>;
using owned_event = std::unique_ptr<CUevent_st, destroy_in>;

inline owned_stream make_stream(const cuda_context& context) {
  const call_scope scope{context};
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return {stream, {&context}};
}

/// With `other`, the event is for that context's streams.
inline owned_event make_event(const cuda_context& context, CUcontext other = nullptr) {
  const call_scope scope{context, other};
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  return {event, {&context}};
}

}  // namespace warploom::detail
