#pragma once

#include <warploom/warploom.hpp>

#include <utility>

namespace warploom::app {

/// `runtime_handle::as`, for a runtime whose list of tasks has a name.
template <class Runtime>
struct runtime_of;

template <class... Tasks>
struct runtime_of<runtime<Tasks...>> {
  static runtime<Tasks...>& in(runtime_handle& handle) { return handle.as<Tasks...>(); }
};

/// The base of an app's class that runs on Warploom. Only that class's CUDA file names the tasks,
/// so its users need no nvcc. The runtime is made before the class's members, and drains after
/// they have gone.
class runtime_owner {
 public:
  [[nodiscard]] const runtime_info& info() const { return handle_.info(); }
  /// Frees the GPU for other kernels.
  void park() { handle_.park(); }

 protected:
  template <class... Tasks>
  explicit runtime_owner(runtime<Tasks...> owned) : runtime_owner(runtime_handle(std::move(owned))) {}
  explicit runtime_owner(runtime_handle owned) : handle_(std::move(owned)) {}
  ~runtime_owner() = default;

  runtime_handle& handle() { return handle_; }

 private:
  runtime_handle handle_;
};

}  // namespace warploom::app
