// Device memory that is safe to drop while batches are using it.
#pragma once

#include <warploom/batch.hpp>

namespace warploom {

/// An array in the runtime's device memory, from `runtime::make_buffer`. Move-only.
///
/// Destroying it does not block: the memory is released once the runtime's earlier batches have ended. Your kernels,
/// and batches of another runtime, must have finished with it by then. It stays valid after its runtime has gone.
template <class T>
class buffer {
  static_assert(detail::copies_as_bytes<T>, "warploom: a buffer's elements must be trivially copyable");

 public:
  buffer() = default;

  T* data() const { return memory_ != nullptr ? reinterpret_cast<T*>(memory_->data()) : nullptr; }
  std::size_t size() const { return memory_ != nullptr ? size_ : 0; }

  /// Waits for the runtime's earlier batches and for the default stream, then copies.
  std::vector<T> to_host() const {
    if (memory_ == nullptr) return {};
    // std::vector<bool> has no array to copy into.
    std::vector<std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>> values(size_);
    memory_->owner().download(values.data(), memory_->data(), size_ * sizeof(T), detail::callers_stream({}));
    if constexpr (std::is_same_v<T, bool>) {
      return {values.begin(), values.end()};
    } else {
      return values;
    }
  }

 private:
  friend struct detail::access;
  std::unique_ptr<detail::allocation> memory_;
  std::size_t size_ = 0;
};

}  // namespace warploom
