// A runtime behind a plain C++ interface, for tests that nvcc should not have to compile.
#pragma once

#include <memory>

#include "support/fixture.hpp"

namespace warploom::test {

/// Each call runs the first `size` of the same units. None allocates anything of its own.
class driver {
 public:
  static constexpr u32 most_units = 2000;
  static constexpr u32 bytes_of(u32 unit) { return unit % 50 == 1 ? 40'000 : unit % 7 * 100; }
  static constexpr u32 warps_of(u32 unit) { return unit % 10 == 1 ? 3 : 1; }

  explicit driver(const options& settings, const detail::tuning& knobs = {});
  ~driver();

  batch submit(u32 size, const submit_options& how = {});
  batch submit_from_device(u32 size);
  batch submit_indices(u32 size);
  /// A plan of the first 100.
  batch replay();
  void park();

  /// Runs the first `size` in a runtime of their own, each after the one at half its position.
  static void run_tree(const options& settings, u32 size);

 private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

}  // namespace warploom::test
