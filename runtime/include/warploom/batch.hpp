// A submitted batch, and the options that it is submitted with.
#pragma once

#include <concepts>
#include <utility>

#include <warploom/host/engine.hpp>

namespace warploom {
namespace detail {

struct access;

/// A `cudaStream_t`, from one or from a wrapper such as `cuda::stream_ref`.
struct any_stream {
  stream_handle handle;

  constexpr any_stream(stream_handle stream = nullptr) : handle{stream} {}

  template <class Wrapper>
    requires requires(const Wrapper& wrapper) {
      { wrapper.get() } -> std::convertible_to<stream_handle>;
    }
  constexpr any_stream(const Wrapper& stream) : handle{stream.get()} {}
};

/// What the null stream means depends on how the caller was compiled, not the library. Hence the internal linkage.
[[maybe_unused]] static stream_handle callers_stream(any_stream stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  // NOLINTNEXTLINE(performance-no-int-to-ptr): cudaStreamPerThread, without CUDA's headers
  if (stream.handle == nullptr) return reinterpret_cast<stream_handle>(0x2);
#endif
  return stream.handle;
}

}  // namespace detail

/// A copyable, thread-safe handle. Dropping it neither waits nor cancels, and it stays valid after its runtime has
/// gone. A default-constructed one is an empty batch that has ended.
class batch {
 public:
  batch() = default;

  /// Blocks until every unit, and all that they spawned, has run or been dropped. Their writes are then visible to the
  /// host and to later CUDA work. Throws `batch_error` if a unit failed or was dropped, and `error` if the GPU faulted.
  void wait() const { wait_for(std::chrono::nanoseconds::max()); }

  /// As `wait`, but returns false if the batch has not ended within `timeout`.
  bool wait_for(detail::any_duration timeout) const {  // NOLINT(modernize-use-nodiscard): `wait` has no use for it
    if (handle_.state == nullptr) return true;
    if (!handle_.owner->await(*handle_.state, timeout)) return false;
    handle_.owner->check(*handle_.state);
    return true;
  }

  /// Whether `wait` would return or throw at once.
  bool ready() const { return handle_.state == nullptr || handle_.owner->await(*handle_.state, {}); }

  /// How many of the submitted units have run. It may lag until the batch ends.
  std::size_t progress() const { return handle_.state != nullptr ? handle_.owner->progress(*handle_.state) : 0; }

  /// Drops the units that have not started, and returns at once. If any were dropped, `wait` reports it.
  void cancel() const {
    if (handle_.state != nullptr) handle_.owner->cancel(*handle_.state);
  }

  /// Waits for the batch to end, and lists its failed units in submission order.
  std::vector<failure> failures() const {
    return handle_.state != nullptr ? handle_.owner->failures(*handle_.state) : std::vector<failure>{};
  }

  /// The units that are running now, longest first: what to ask after a `wait_for` that timed out.
  std::vector<running_unit> running() const {
    return handle_.state != nullptr ? handle_.owner->running(*handle_.state) : std::vector<running_unit>{};
  }

  /// For a batch submitted with `track_units`: whether that unit's body has returned, and its writes are visible.
  /// A dropped unit never becomes ready.
  bool unit_ready(std::size_t unit) const {
    if (handle_.state == nullptr) throw error{"there are no units in an empty batch"};
    return handle_.owner->unit_ready(*handle_.state, unit);
  }

  /// Calls `callback(batch)` once, on a thread of the library's, when the batch has ended, however it ended. Returns at
  /// once. A runtime's callbacks run one at a time. They may submit, and its destructor waits for them. What one throws
  /// is logged, and goes no further.
  template <std::invocable<batch> Callback>
  void on_done(Callback callback) const {
    // Shared, so that the callback need not be copyable.
    std::function<void()> call = [ended = *this, kept = std::make_shared<Callback>(std::move(callback))] {
      std::invoke(std::move(*kept), batch{ended});
    };
    if (handle_.state == nullptr) return detail::call_back_at_once(std::move(call));
    handle_.owner->on_done(*handle_.state, std::move(call));
  }

 private:
  friend struct detail::access;
  detail::batch_handle handle_;
};

struct submit_options {
  /// The batch starts after the work that is now on this stream. By default, the caller's default stream.
  detail::any_stream stream;

  /// False skips that, for the lowest latency.
  bool wait_for_stream = true;

  /// True lets the batch run beside earlier ones. It then waits only for those in `after`.
  bool overlap = false;

  /// Batches of the same runtime. If one fails or is cancelled, this one is cancelled.
  std::vector<batch> after;

  /// Implies `overlap`, and takes warps from running batches as their units end.
  bool high_priority = false;

  /// Makes `batch::unit_ready` work, at the price of a system-wide fence after each unit.
  bool track_units = false;

  /// Later work on `stream` waits for the batch, however that ends, and the kernel then parks to make room for it.
  bool order_stream = false;
};

}  // namespace warploom
