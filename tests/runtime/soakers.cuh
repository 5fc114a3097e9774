// What the soak runs: rounds of random batches, pauses and cancels, each of which checks what became of every unit.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <numeric>

#include "support/graph_runtime.cuh"

namespace warploom::test {

class soaker {
 public:
  u64 units_run = 0;
  u64 units_dropped = 0;
  u64 batches = 0;
  u64 pauses = 0;

 protected:
  bool one_in(u32 chances) { return random_() % chances == 0; }
  u32 log_uniform(std::size_t most) { return std::pow(most, std::uniform_real_distribution<>{}(random_)); }

  void pause_up_to(std::chrono::microseconds most) {
    const auto until = std::chrono::steady_clock::now() + most * (random_() % 100) / 100;
    while (std::chrono::steady_clock::now() < until) std::this_thread::yield();
  }

  void rest(detail::runtime_base& rt) {
    ++pauses;
    one_in(4) ? rt.park() : pause_up_to(3ms);  // around the idle timeout
  }

  submit_options any_options() {
    return {.wait_for_stream = one_in(4), .overlap = one_in(2), .high_priority = one_in(16)};
  }

  std::mt19937 random_{7};
};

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

class batch_soaker : public soaker {
 public:
  batch_soaker(plain_runtime& rt, u32 size)
      : rt_{rt},
        size_{size},
        tiny_{rt, random_units(size, 1, 256), {256}},
        automatic_{rt, with_auto_warps(random_units(size / 8, 4, 30'000, 1, 100)), {30'000, auto_warps, 100}},
        mixed_{rt, random_units(size / 64, 2, rt.info().max_shared_bytes, 32, 100), {most_of_the_arena(rt), 32, 100}},
        spilling_{rt, random_units(size / 512, 3, 1 << 20, 8), {1 << 20, 8}} {}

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
      if (one_in(64)) rest(rt_);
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

  job submit(u32* runs) {
    const submit_options how = any_options();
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
};

/// Replays of deep, wide and spilling graphs, several at once, with batches that have no edges between them.
class graph_soaker : public soaker {
 public:
  graph_soaker(graph_runtime& rt, u32 size)
      : rt_{rt},
        size_{size},
        deep_{rt, linked(random_units(size / 512 + 2, 1, rt.info().max_shared_bytes, 32), 4)},
        wide_{rt, linked(with_auto_warps(random_units(size / 16, 2, 3000, 1, 100)), size / 32)},
        spilling_{rt, linked(random_units(size / 512 + 2, 3, 1 << 20, 8), 50)} {}

  /// Runs at least `units` more.
  void run_round(u64 units) {
    const auto runs = rt_.make_buffer<u32>(size_ / 64);
    u32 between = 0;
    for (const u64 goal = units_run + units; units_run < goal && !::testing::Test::HasFailure(); ++batches) {
      one_in(16) ? start(spilling_) : start(one_in(4) ? deep_ : wide_);
      if (one_in(4)) {
        rt_.submit_n(count{.runs = runs.data(), .bytes_step = one_in(2) ? 0U : 2000U}, runs.size(), any_options());
        ++between;
      }
      while (in_flight_.size() > random_() % 8) finish_oldest();
      if (one_in(64)) rest(rt_);
    }
    while (!in_flight_.empty()) finish_oldest();
    EXPECT_TRUE(all_equal(runs, between));
  }

 private:
  static test_graph linked(const std::vector<probe_unit>& units, u32 reach) {
    return {units, random_edges(units.size(), reach, reach, 3), reach};
  }

  struct replay {
    batch handle;
    buffer<u32> values;
    std::vector<u32> expected;
    bool cancelled;
  };

  template <class Task>
  void start(const planned_graph<Task>& from) {
    const u32 salt = random_();
    replay made{{}, rt_.make_buffer<u32>(from.whole.size()), from.graph.expected(salt), one_in(16)};
    const auto task = from.task(made.values, salt);
    made.handle = one_in(32) ? rt_.launch(task, from.whole) : rt_.submit(task, from.whole, any_options());
    if (made.cancelled) {
      pause_up_to(100us);
      made.handle.cancel();
    }
    in_flight_.push_back(std::move(made));
  }

  void finish_oldest() {
    const replay oldest = std::move(in_flight_.front());
    in_flight_.pop_front();
    EXPECT_TRUE(has_folded(oldest.handle, oldest.values, oldest.expected, oldest.cancelled)) << "batch " << batches;
    units_run += oldest.handle.progress();
    units_dropped += oldest.values.size() - oldest.handle.progress();
  }

  graph_runtime& rt_;
  u32 size_;
  planned_graph<fold> deep_;
  planned_graph<fold> wide_;
  planned_graph<spilling_fold> spilling_;
  std::deque<replay> in_flight_;
};

}  // namespace warploom::test
