// A long random mix of batches, pauses and cancels. WARPLOOM_SOAK_UNITS sets how many units run.
#include <array>
#include <cstdlib>
#include <iostream>

#include "runtime/fake_platform.hpp"
#include "runtime/soakers.cuh"
#include "support/memory_use.hpp"

namespace warploom::test {
namespace {

class soak : public backend_test {
 protected:
  template <class Soaker>
  void run(auto make_runtime, u64 usual_units) {
    const char* asked = std::getenv("WARPLOOM_SOAK_UNITS");
    const auto goal = asked != nullptr ? static_cast<u64>(std::stod(asked)) : usual_units;
    platform_script script;
    auto rt = make_runtime(settings(), script.knobs());
    const u32 size = scaled(1 << 18, 1 << 11);
    Soaker mix{rt, size};
    const auto run_until = [&](u64 units) {
      while (mix.units_run < units && !HasFailure()) {
        start_deadline();
        mix.run_round(std::min<u64>(units - mix.units_run, 64 * size));
      }
      return std::array{resident_mebibytes(), script.pinned_bytes / mebibyte, script.device_bytes / mebibyte};
    };

    const auto start = std::chrono::steady_clock::now();
    const auto warm = run_until(goal / 2);
    const auto last = run_until(goal);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::cout << mix.units_run << " units ran and " << mix.units_dropped << " were dropped, in " << mix.batches
              << " batches, " << script.launches << " launches, " << mix.pauses << " pauses and " << elapsed.count()
              << " s\n";
    const char* names[] = {"host", "pinned", "device"};
    for (std::size_t kind = 0; kind < warm.size(); ++kind) {
      std::cout << names[kind] << " memory: " << warm[kind] << " MiB half way, " << last[kind] << " at the end\n";
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
      if (kind == 0) continue;  // sanitizers hold on to what is freed
#endif
      // A new record for the batches in flight may still add a few blocks to the runtime's cache.
      EXPECT_LE(last[kind], warm[kind] + 48) << names[kind];
    }
  }
};
WARPLOOM_TEST_ON_BOTH(soak);

TEST_P(soak, loses_and_repeats_nothing_and_memory_stays_flat) {
  run<batch_soaker>(make_plain_runtime, scaled(20'000'000, 20'000));
}

TEST_P(soak, keeps_the_order_of_graphs_and_memory_stays_flat) {
  run<graph_soaker>(make_graph_runtime, scaled(5'000'000, 3000));
}

}  // namespace
}  // namespace warploom::test
