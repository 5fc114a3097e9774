#pragma once

#include <cstddef>
#include <span>

namespace warploom::stream {

/// A large array of floats in host memory. For gigabytes, huge pages that all cores fill and that are pinned
/// afterwards are ready much sooner than memory from cudaHostAlloc, which one thread faults in page by page.
class host_array {
 public:
  /// Throws std::bad_alloc if the system refuses.
  explicit host_array(std::size_t size);
  host_array(const host_array&) = delete;
  host_array& operator=(const host_array&) = delete;
  ~host_array();

  /// Lets a GPU copy to and from the array asynchronously. Call it once, after filling the array.
  void pin();

  [[nodiscard]] std::span<float> values() const { return values_; }

 private:
  std::span<float> values_;
  bool pinned_ = false;
};

}  // namespace warploom::stream
