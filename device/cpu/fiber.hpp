// Fibers, with the annotations that AddressSanitizer needs to follow them.
#pragma once

#include <cstddef>

namespace warploom::detail::cpu {

/// Zeroed pages that cost nothing until they are touched.
class mapping {
 public:
  explicit mapping(std::size_t bytes);
  ~mapping();
  mapping(const mapping&) = delete;
  mapping& operator=(const mapping&) = delete;

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  std::byte* data_;
  std::size_t size_;
};

/// A fiber is never unwound: after a trap it is simply not resumed. A default-constructed one stands for its thread.
class fiber {
 public:
  /// Takes `stack` for good. Its lowest page becomes a guard.
  void attach(std::byte* stack, std::size_t bytes);

  /// Makes the next switch to this fiber call `entry`, which must end in `exit_to`.
  void start(void (*entry)());

  /// Called on this fiber.
  void switch_to(fiber& next) { jump(next, &fake_stack_); }
  void exit_to(fiber& next) { jump(next, nullptr); }

 private:
  struct handover;
  void jump(fiber& next, void** fake_stack);
  static void arrive(void* from_context, const handover& message);

  void* context_ = nullptr;
  void (*entry_)() = nullptr;
  const void* stack_ = nullptr;
  std::size_t stack_bytes_ = 0;
  void* fake_stack_ = nullptr;
};

}  // namespace warploom::detail::cpu
