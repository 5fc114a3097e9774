// A long random mix of batches, pauses and cancels. WARPLOOM_SOAK_UNITS sets how many units run.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <numeric>

#include "runtime/fake_platform.hpp"
#include "support/memory_use.hpp"
#include "support/tasks.cuh"

namespace warploom::test {
namespace {

/// Units whose ids are their positions, in every form that a batch can take.
template <class Task>
struct stock {
  stock(plain_runtime& rt, std::vector<probe_unit> made, demand bound)
      : units{std::move(made)}, on_device{rt.make_buffer(units)}, whole{rt.make_plan(Task{}, units)}, most{bound} {}

  std::vector<probe_unit> units;
  buffer<probe_unit> on_device;
  plan<Task> whole;
  demand most;
};

class soaker {
 public:
  soaker(plain_runtime& rt, u32 size)
      : rt_{rt},
        size_{size},
        tiny_{rt, random_units(size, 1, 256), {256}},
        automatic_{rt, with_auto_warps(random_units(size / 8, 4, 30'000, 1, 100)), {30'000, auto_warps, 100}},
        mixed_{rt, random_units(size / 64, 2, rt.info().max_shared_bytes, 32, 100), {most_of_the_arena(rt), 32, 100}},
        spilling_{rt, random_units(size / 512, 3, 1 << 20, 8), {1 << 20, 8}} {}

  u64 units_run = 0;
  u64 units_dropped = 0;
  u64 batches = 0;
  u64 pauses = 0;

  /// Runs at least `units` more, and checks how often each ran.
  void run_round(u64 units) {
    const auto runs = rt_.make_buffer<u32>(size_);
    std::vector<u32> steps(size_ + 1);  // how the expected count changes from one id to the next
    std::vector<std::pair<job, buffer<u32>>> cancelled;
    std::array<batch, 8> in_flight;
    for (const u64 goal = units_run + units; units_run < goal; ++batches) {
      if (one_in(16)) {
        // Which of its units run is not known beforehand, so it gets counters of its own.
        auto own_runs = rt_.make_buffer<u32>(size_);
        const job doomed = submit(own_runs.data());
        pause_up_to(100us);
        doomed.handle.cancel();
        cancelled.emplace_back(doomed, std::move(own_runs));
      } else {
        const job next = submit(runs.data());
        ++steps[next.first];
        --steps[next.end];
        units_run += next.end - next.first;
        std::exchange(in_flight[random_() % in_flight.size()], next.handle).wait();
      }
      if (cancelled.size() == 4) check_cancelled(cancelled);
      if (one_in(64)) rest();
    }
    check_cancelled(cancelled);
    for (const batch& each : in_flight) each.wait();
    std::inclusive_scan(steps.begin(), steps.end(), steps.begin());
    const std::vector<u32> counted = runs.to_host();
    for (u32 id = 0; id < size_; ++id) ASSERT_EQ(counted[id], steps[id]) << "unit " << id << ", batch " << batches;
  }

 private:
  /// A batch of the units with ids from `first` to `end`.
  struct job {
    batch handle;
    u32 first;
    u32 end;
  };

  bool one_in(u32 chances) { return random_() % chances == 0; }
  u32 log_uniform(std::size_t most) { return std::pow(most, std::uniform_real_distribution<>{}(random_)); }

  void pause_up_to(std::chrono::microseconds most) {
    const auto until = std::chrono::steady_clock::now() + most * (random_() % 100) / 100;
    while (std::chrono::steady_clock::now() < until) std::this_thread::yield();
  }

  void rest() {
    ++pauses;
    one_in(4) ? rt_.park() : pause_up_to(3ms);  // around the idle timeout
  }

  job submit(u32* runs) {
    const submit_options how{.wait_for_stream = one_in(4), .overlap = one_in(2), .high_priority = one_in(16)};
    if (one_in(8)) {
      const u32 size = log_uniform(size_);
      return {rt_.submit_n(count{.runs = runs, .bytes_step = one_in(2) ? 0U : 256U}, size, how), 0, size};
    }
    return one_in(16) ? submit(spilling_, runs, how)
                      : submit(one_in(4)   ? mixed_
                               : one_in(3) ? automatic_
                                           : tiny_,
                               runs, how);
  }

  template <class Task>
  job submit(const stock<Task>& from, u32* runs, const submit_options& how) {
    const auto all = static_cast<u32>(from.units.size());
    if (one_in(64)) return {rt_.launch(Task{runs}, from.whole), 0, all};
    if (one_in(6)) return {rt_.submit(Task{runs}, from.whole, how), 0, all};
    const u32 size = log_uniform(all);
    const u32 first = random_() % (all - size + 1);
    const device_units<probe_unit> on_device{from.on_device.data() + first, size, from.most};
    return {one_in(3) ? rt_.submit(Task{runs}, on_device, how)
                      : rt_.submit(Task{runs}, std::span{from.units}.subspan(first, size), how),
            first, first + size};
  }

  void check_cancelled(std::vector<std::pair<job, buffer<u32>>>& cancelled) {
    for (const auto& [doomed, runs] : std::exchange(cancelled, {})) {
      ASSERT_THAT(doomed.handle.failures(), ::testing::IsEmpty());
      const std::vector<u32> counted = runs.to_host();
      const std::size_t ran = doomed.handle.progress();
      ASSERT_EQ(std::count(counted.begin() + doomed.first, counted.begin() + doomed.end, 1U), ran);
      ASSERT_EQ(std::count(counted.begin(), counted.end(), 0U), counted.size() - ran);
      if (ran != doomed.end - doomed.first) {
        ASSERT_THROW(doomed.handle.wait(), batch_error);
      }
      units_run += ran;
      units_dropped += doomed.end - doomed.first - ran;
    }
  }

  plain_runtime& rt_;
  u32 size_;
  stock<probe> tiny_;
  stock<probe> automatic_;
  stock<probe> mixed_;
  stock<spilling_probe> spilling_;
  std::mt19937 random_{7};
};

using soak = backend_test;
WARPLOOM_TEST_ON_BOTH(soak);

TEST_P(soak, loses_and_repeats_nothing_and_memory_stays_flat) {
  const char* asked = std::getenv("WARPLOOM_SOAK_UNITS");
  const auto goal = asked != nullptr ? static_cast<u64>(std::stod(asked)) : scaled(20'000'000, 20'000);
  platform_script script;
  auto rt = make_plain_runtime(settings(), script.knobs());
  const u32 size = scaled(1 << 18, 1 << 11);
  soaker mix{rt, size};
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

}  // namespace
}  // namespace warploom::test
