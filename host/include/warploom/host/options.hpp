// How a runtime is set up, and what it reports about itself.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include <warploom/device/base/config.hpp>

namespace warploom {

enum class backend {
  cuda,
  cpu,  ///< the same worker on threads and fibers: for tests and debugging, not for speed
};

/// Whether a runtime can be made with `backend::cuda` on device 0.
WARPLOOM_EXPORTED bool gpu_available() noexcept;

/// Whether this build of the library has the CPU back end.
WARPLOOM_EXPORTED bool cpu_available() noexcept;

namespace detail {

/// Nanoseconds from any duration, with zero for a negative one. One of a century or more, such as `hours::max()`,
/// becomes `nanoseconds::max()` and does not overflow.
struct any_duration : std::chrono::nanoseconds {
  template <class Rep, class Period>
  constexpr any_duration(std::chrono::duration<Rep, Period> from) : std::chrono::nanoseconds{convert(from)} {}

 private:
  static constexpr std::chrono::nanoseconds convert(std::chrono::duration<double, std::nano> from) {
    if (!(from < std::chrono::years{100})) return max();
    return from.count() > 0 ? std::chrono::duration_cast<std::chrono::nanoseconds>(from) : zero();
  }
};

/// Any duration, or the default, which adapts.
struct idle_duration : any_duration {
  static constexpr std::chrono::milliseconds longest_adaptive{1};

  constexpr idle_duration() : any_duration{longest_adaptive}, is_default_{true} {}
  template <class Rep, class Period>
  constexpr idle_duration(std::chrono::duration<Rep, Period> from) : any_duration{from} {}

  /// Arithmetic on the default sets it too.
  constexpr bool adapts() const { return is_default_ && *this == longest_adaptive; }

 private:
  bool is_default_ = false;
};

}  // namespace detail

struct options {
  warploom::backend backend = backend::cuda;
  int device = 0;

  /// How long the kernel stays with nothing to do. Any duration's `max()` means until `park()`.
  /// Left unset, that is 1 ms while batches follow each other, and next to nothing once other work comes between them.
  detail::idle_duration idle_timeout = {};

  /// SMs to leave to other kernels. With an `idle_timeout` above 10 ms at least one is left, so that they cannot hang.
  unsigned spare_sms = 0;

  /// Poison each slab and guard its ends, so that an overrun fails its unit. `WARPLOOM_CHECKED=1` also turns it on.
  bool checked = false;

  /// The pool for units that spill, and so the largest of them. Allocated only if a task has `may_spill`.
  std::size_t spill_bytes = std::size_t{256} << 20;

  /// How many `spawn` and `spawn_n` calls can be unfinished at once. Allocated only if a task spawns.
  std::size_t spawn_capacity = std::size_t{1} << 20;

  /// Pins each block's arena, and makes this `max_shared_bytes`. With zero each launch takes what its batches need, and
  /// leaves the rest to the L1 cache.
  std::size_t arena_bytes = 0;
};

/// The device, and the geometry that the runtime chose for it.
struct runtime_info {
  warploom::backend backend;
  std::string device_name;
  unsigned sm_count;
  unsigned blocks;               ///< with the full arena; a dense launch has twice as many
  unsigned max_warps;            ///< the widest unit
  unsigned resident_warps;       ///< in those blocks
  std::size_t max_shared_bytes;  ///< the largest unit that fits in shared memory
  std::size_t max_spill_bytes;   ///< the largest unit of a task with `may_spill`; zero if there is none
  unsigned registers;            ///< a thread; zero on the CPU
  std::size_t local_bytes;       ///< a thread's spilled registers and local arrays
  unsigned dense_warps = 0;      ///< in a launch of two blocks an SM; zero if no batch can get one
  std::size_t dense_bytes = 0;   ///< the most that a unit may need for each of its warps, in such a launch
};

/// A unit that had started and not ended when `batch::running` looked.
struct running_unit {
  std::size_t unit;
  std::chrono::nanoseconds elapsed;
};

}  // namespace warploom
