#include "platform/cuda_context.hpp"

#include "platform/cuda_calls.hpp"

namespace warploom::detail {
namespace {

/// The CUDA runtime keeps the context alive, as it would for any program that had used the device.
CUresult start_primary_context(CUcontext* context, CUdevice device) {
  static const auto retain = look_up<decltype(&cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  static const auto release = look_up<decltype(&cuDevicePrimaryCtxRelease)>("cuDevicePrimaryCtxRelease");
  check(cudaInitDevice(device, 0, 0), "starting the GPU");
  const CUresult status = retain(context, device);
  return status == CUDA_SUCCESS ? release(device) : status;
}

}  // namespace

const driver_calls& driver_calls::real() {
  static const driver_calls calls{
      .current = look_up<decltype(current)>("cuCtxGetCurrent"),
      .push = look_up<decltype(push)>("cuCtxPushCurrent"),
      .pop = look_up<decltype(pop)>("cuCtxPopCurrent"),
      .id_of = look_up<decltype(id_of)>("cuCtxGetId"),
      .current_device = look_up<decltype(current_device)>("cuCtxGetDevice"),
      .context_of = look_up<decltype(context_of)>("cuStreamGetCtx"),
      .exchange_capture_mode = look_up<decltype(exchange_capture_mode)>("cuThreadExchangeStreamCaptureMode"),
      .start_primary = start_primary_context};
  return calls;
}

cuda_context::cuda_context(const driver_calls& driver, int device)
    : driver_{driver}, device_{device}, context_{current_on_device()} {
  if (context_ == nullptr) check_driver(driver_.start_primary(&context_, device), "starting the GPU");
  check_driver(driver_.id_of(context_, &id_), "starting the GPU");
}

/// Null unless the calling thread has a live context on this device.
CUcontext cuda_context::current_on_device() const {
  CUcontext current = nullptr;
  CUdevice device = -1;
  unsigned long long id = 0;
  const bool live = driver_.current(&current) == CUDA_SUCCESS && current != nullptr &&
                    driver_.id_of(current, &id) == CUDA_SUCCESS && driver_.current_device(&device) == CUDA_SUCCESS;
  return live && device == device_ ? current : nullptr;
}

device_state cuda_context::state() const noexcept {
  if (barred_by_exit()) return device_state::exiting;
  unsigned long long id = 0;
  switch (driver_.id_of(context_, &id)) {
    case CUDA_SUCCESS: return id == id_ ? device_state::usable : device_state::reset;
    case CUDA_ERROR_NOT_PERMITTED: return device_state::in_callback;
    case CUDA_ERROR_DEINITIALIZED: return device_state::exiting;
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_INVALID_CONTEXT: return device_state::reset;
    default: return device_state::usable;  // it has faulted, which the next call will report
  }
}

CUcontext cuda_context::home_of(stream_handle stream) const {
  CUcontext home = nullptr;
  if (!is_default_stream(stream)) {
    driver_.context_of(stream, &home);  // if this fails, so will the call that uses the stream
  } else if (driver_.current(&home) != CUDA_SUCCESS || home != context_) {
    home = current_on_device();
  }
  return home != nullptr ? home : context_;
}

/// Null if it cannot be started.
CUcontext cuda_context::successor() const noexcept try {
  CUcontext primary = nullptr;
  return driver_.start_primary(&primary, device_) == CUDA_SUCCESS ? primary : nullptr;
} catch (const std::exception&) {
  return nullptr;
}

call_scope::call_scope(const cuda_context& owner, CUcontext other) : driver_{owner.driver_} {
  if (const device_state state = owner.state(); state != device_state::usable) {
    delay_.reset();
    stop_if_barred();
    throw error{describe_state(state)};
  }
  enter(other != nullptr ? other : owner.context_);
}

call_scope::call_scope(std::nothrow_t, const cuda_context& owner) noexcept : driver_{owner.driver_} {
  if (owner.state() == device_state::usable) enter(owner.context_);
}

call_scope::call_scope(after_reset, const cuda_context& owner) noexcept : driver_{owner.driver_} {
  if (owner.state() != device_state::reset) return;
  if (const CUcontext successor = owner.successor()) enter(successor);
}

void call_scope::enter(CUcontext wanted) noexcept {
  CUcontext current = nullptr;
  driver_.current(&current);
  pushed_ = current != wanted && driver_.push(wanted) == CUDA_SUCCESS;
  driver_.exchange_capture_mode(&mode_);
  entered_ = true;
}

call_scope::~call_scope() {
  if (entered_) driver_.exchange_capture_mode(&mode_);
  CUcontext left = nullptr;
  if (pushed_) driver_.pop(&left);
}

}  // namespace warploom::detail
