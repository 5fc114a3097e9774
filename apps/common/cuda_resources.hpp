// Checked CUDA calls and owners of CUDA resources, for the rivals that the apps time themselves against.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

/// Throws std::runtime_error, naming the call, unless it returns cudaSuccess.
#define WARPLOOM_APP_CUDA(...) ::warploom::app::check_cuda((__VA_ARGS__), #__VA_ARGS__)

namespace warploom::app {

void check_cuda(cudaError_t status, const char* call);

/// An attribute of the current device.
int device_attribute(cudaDeviceAttr attribute);

/// A deleter that calls `Release`. Its status is dropped: a destructor cannot throw, and a fault is sticky anyway.
template <auto Release>
struct released_by {
  template <class Handle>
  void operator()(Handle handle) const noexcept {
    static_cast<void>(Release(handle));
  }
};

template <class Handle, auto Release>
using cuda_owner = std::unique_ptr<std::remove_pointer_t<Handle>, released_by<Release>>;

/// An array in device memory. Every member blocks until its work is done.
template <class T>
class device_array {
 public:
  device_array() = default;
  /// Uninitialised.
  explicit device_array(std::size_t size) : size_(size) {
    void* memory = nullptr;
    WARPLOOM_APP_CUDA(cudaMalloc(&memory, bytes()));
    memory_.reset(memory);
  }
  device_array(const T* values, std::size_t size) : device_array(size) {
    WARPLOOM_APP_CUDA(cudaMemcpy(data(), values, bytes(), cudaMemcpyHostToDevice));
    WARPLOOM_APP_CUDA(cudaStreamSynchronize(nullptr));
  }
  explicit device_array(const std::vector<T>& values) : device_array(values.data(), values.size()) {}

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

  void fill_bytes(unsigned char value) {
    WARPLOOM_APP_CUDA(cudaMemset(data(), value, bytes()));
    WARPLOOM_APP_CUDA(cudaStreamSynchronize(nullptr));
  }
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(size_);
    WARPLOOM_APP_CUDA(cudaMemcpy(values.data(), data(), bytes(), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  cuda_owner<void*, cudaFree> memory_;
  std::size_t size_ = 0;
};

/// An uninitialised array in pinned host memory, which the device can address by the same pointer.
template <class T>
class pinned_array {
 public:
  pinned_array() = default;
  explicit pinned_array(std::size_t size) : size_(size) {
    void* memory = nullptr;
    WARPLOOM_APP_CUDA(cudaHostAlloc(&memory, bytes(), cudaHostAllocMapped));
    memory_.reset(memory);
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size_; }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  cuda_owner<void*, cudaFreeHost> memory_;
  std::size_t size_ = 0;
};

/// A non-blocking stream.
class cuda_stream {
 public:
  /// Lower numbers run first, as in cudaStreamCreateWithPriority.
  explicit cuda_stream(int priority = 0);
  [[nodiscard]] cudaStream_t get() const { return stream_.get(); }
  void synchronize() const;

 private:
  cuda_owner<cudaStream_t, cudaStreamDestroy> stream_;
};

/// An event for ordering streams. It takes no time stamps.
class cuda_event {
 public:
  cuda_event();
  [[nodiscard]] cudaEvent_t get() const { return event_.get(); }
  void record(cudaStream_t stream) const;
  /// Makes later work on `stream` wait for the last `record`.
  void hold(cudaStream_t stream) const;
  void synchronize() const;

 private:
  cuda_owner<cudaEvent_t, cudaEventDestroy> event_;
};

/// A graph that is ready to launch.
class cuda_graph {
 public:
  /// Captures what `enqueue` puts on `stream`, and on streams that it forks from and joins to that one.
  cuda_graph(cudaStream_t stream, const std::function<void()>& enqueue);
  void launch(cudaStream_t stream) const;

 private:
  cuda_owner<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

}  // namespace warploom::app
