// How the runtime makes and opens the public handles.
#pragma once

#include <warploom/buffer.hpp>
#include <warploom/plan.hpp>

namespace warploom::detail {

struct access {
  static batch make_batch(batch_handle handle) {
    batch made;
    made.handle_ = std::move(handle);
    return made;
  }

  /// Zeroed if `values` is null.
  template <class T>
  static buffer<T> make_buffer(const std::shared_ptr<engine>& owner, const T* values, std::size_t count) {
    constexpr std::size_t most_bytes = std::size_t{1} << 62;
    if (count > most_bytes / sizeof(T)) throw error{"a buffer cannot have a negative or absurd number of elements"};
    buffer<T> made;
    made.memory_ = std::make_unique<allocation>(owner, count * sizeof(T));
    made.size_ = count;
    owner->fill(made.memory_->data(), values, count * sizeof(T));
    return made;
  }

  template <class Task>
  static plan<Task> make_plan(std::shared_ptr<const plan_state> state) {
    plan<Task> made;
    made.state_ = std::move(state);
    return made;
  }

  template <class Task>
  static const std::shared_ptr<const plan_state>& state_of(const plan<Task>& units, const engine& user) {
    if (units.state_ == nullptr) throw error{"the plan is empty: it was moved from, or did not come from make_plan"};
    if (&units.state_->memory.owner() != &user) throw error{"the plan was made by another runtime"};
    return units.state_;
  }

  static submission describe(const task_bytes& task, const submit_options& how, stream_handle stream) {
    return {.task = task,
            .stream = stream,
            .wait_for_stream = how.wait_for_stream,
            .ordered = !how.overlap && !how.high_priority,
            .high_priority = how.high_priority,
            .track_units = how.track_units,
            .order_stream = how.order_stream,
            .after_count = how.after.size(),
            .after = [](const void* list, std::size_t index) -> const batch_handle& {
              return static_cast<const batch*>(list)[index].handle_;
            },
            .after_context = how.after.data()};
  }
};

}  // namespace warploom::detail
