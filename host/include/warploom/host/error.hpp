// What Warploom throws.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <warploom/device/layout/grid.hpp>

namespace warploom {

/// The base of everything that Warploom throws.
class WARPLOOM_EXPORTED error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A unit that failed. Spawned work fails in the name of the submitted unit that it descends from.
struct failure {
  std::size_t unit;  ///< its index in submission order
  int code;          ///< from `group::fail`, or one of the runtime's own below

  /// In checked mode: the unit wrote just outside its memory.
  static constexpr int overran_slab = detail::overran_slab_code;
  /// A demand worked out on the device, or the count of a `spawn_n`, was beyond a limit, so that work did not run.
  static constexpr int demand_too_large = detail::demand_too_large_code;
  /// A spawn was dropped for want of room: raise `options::spawn_capacity`.
  static constexpr int spawn_capacity_exceeded = detail::spawn_capacity_code;
  /// `count_on_device` was above its bound, so no unit ran. `unit` is that bound.
  static constexpr int count_too_large = detail::count_too_large_code;
  /// In checked mode: the unit left a bulk load in flight, or a barrier valid that `group::shared` did not know of.
  static constexpr int left_unfinished = detail::left_unfinished_code;

  friend bool operator==(const failure&, const failure&) = default;
};

/// A batch has ended, but some of its units failed or were dropped. The runtime is still usable.
class WARPLOOM_EXPORTED batch_error : public error {
 public:
  batch_error(const std::string& message, std::vector<failure> failures, bool cancelled)
      : error{message},
        failures_{std::make_shared<const std::vector<failure>>(std::move(failures))},
        cancelled_{cancelled} {}

  /// In submission order.
  const std::vector<failure>& failures() const noexcept { return *failures_; }

  /// Whether units were dropped, by `cancel` or because a batch in `after` failed or was cancelled.
  bool cancelled() const noexcept { return cancelled_; }

 private:
  std::shared_ptr<const std::vector<failure>> failures_;  // shared, so that copying the exception cannot throw
  bool cancelled_;
};

}  // namespace warploom
