// The part of a runtime that needs no task type, and so no nvcc.
#pragma once

#include <ranges>

#include <warploom/detail/access.hpp>

namespace warploom::detail {

class runtime_base {
 public:
  virtual ~runtime_base() = default;

  /// `count` zeroed elements. Blocks until they are.
  template <class T>
  buffer<T> make_buffer(any_number<std::size_t> count) {
    return access::make_buffer<T>(engine().shared_from_this(), nullptr, count);
  }

  /// A copy of `values`. Blocks until it is made.
  template <std::ranges::contiguous_range Range>
  buffer<std::ranges::range_value_t<Range>> make_buffer(const Range& values) {
    return access::make_buffer(engine().shared_from_this(), std::ranges::data(values), std::ranges::size(values));
  }

  /// Waits for all earlier batches, and for the kernel to leave the GPU. The next batch wakes it.
  void park() { engine().park(); }

  const runtime_info& info() const { return engine().info(); }

 protected:
  explicit runtime_base(std::shared_ptr<detail::engine> made) : engine_{std::move(made)} { own_engine(); }
  runtime_base(runtime_base&& other) noexcept : runtime_base{std::move(other.engine_)} {}

  /// The runtime must still be whole, since callbacks may submit to it meanwhile.
  void shut_down() noexcept {
    if (engine_ != nullptr) engine_->shut_down();
  }

  void swap_engines(runtime_base& other) noexcept {
    engine_.swap(other.engine_);
    own_engine();
  }

  detail::engine& engine() const {
    if (engine_ == nullptr) throw error{"the runtime was moved from"};
    return *engine_;
  }

 private:
  void own_engine() noexcept {
    if (engine_ != nullptr) engine_->note_owner(this);
  }

  std::shared_ptr<detail::engine> engine_;
};

}  // namespace warploom::detail
