// Units that are already on the device.
#pragma once

#include <warploom/batch.hpp>

namespace warploom {

/// Units that were binned and uploaded once, by `runtime::make_plan`. Copies share them.
///
/// Each replay may bring new task arguments, and several may be in flight. The demands stay as they were when the plan
/// was made. Destroying the last copy does not block: the memory is released once earlier batches have ended.
template <class Task>
class plan {
 public:
  plan() = default;

  std::size_t size() const {
    if (state_ == nullptr) return 0;
    return state_->units.bundles ? state_->units.bundles->count : state_->units.count;
  }

 private:
  friend struct detail::access;
  std::shared_ptr<const detail::plan_state> state_;
};

/// Units in device memory, which earlier work may still be producing. They are read, measured and binned on the device
/// when the batch starts, and must stay valid until it ends.
template <class Unit>
struct device_units {
  const Unit* data;
  detail::any_number<std::size_t> count;
  demand most;  ///< the largest of each field over the units. A wrong guess costs speed, not correctness

  /// If set, the count is read from here on the device when the batch starts, and `count` is its bound.
  const std::uint32_t* count_on_device = nullptr;
};

/// The units 0 to `count` - 1, for a task whose unit is an integer. `needs` runs on the device when the batch starts,
/// so it may read device memory. The fields are those of `device_units`.
struct device_indices {
  detail::any_number<std::size_t> count;
  demand most;
  const std::uint32_t* count_on_device = nullptr;
};

}  // namespace warploom
