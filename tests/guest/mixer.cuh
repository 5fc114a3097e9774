// One thread's share of a random mix of every public call. It checks what became of each unit.
#pragma once

#include <deque>
#include <future>

#include "guest/own_process.cuh"
#include "support/graph_runtime.cuh"

namespace warploom::test {

/// For a test's own calls to CUDA, which another thread's capture would otherwise forbid.
struct beside_captures {
  beside_captures() { EXPECT_EQ(cudaThreadExchangeStreamCaptureMode(&mode), cudaSuccess); }
  ~beside_captures() { EXPECT_EQ(cudaThreadExchangeStreamCaptureMode(&mode), cudaSuccess); }
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
};

class mixer {
 public:
  /// `stream` is null on the CPU back end.
  mixer(plain_runtime& plain, graph_runtime& other, cudaStream_t stream, u32 seed)
      : plain_{plain}, other_{other}, stream_{stream}, most_units_{stream != nullptr ? 20'000U : 700U}, random_{seed} {}

  u64 units_run = 0;
  u64 batches = 0;

  void step() {
    one_in(8) ? grow_tree() : one_in(8) ? run_graph() : start_job();
    ++batches;
    if (!jobs_.empty()) look_at(jobs_[random_() % jobs_.size()]);
    if (one_in(50)) one_in(2) ? plain_.park() : other_.park();
    while (jobs_.size() > random_() % 6) finish_oldest();
  }

  void finish() {
    while (!jobs_.empty()) finish_oldest();
  }

 private:
  struct job {
    batch handle;
    buffer<u32> runs;  ///< one for each unit
    std::vector<failure> failures;
    bool may_be_dropped = false;
    bool tracked = false;
    bool submitted = true;
    std::future<bool> called_back;  ///< if valid: whether the batch had ended by then
  };

  bool one_in(u32 chances) { return random_() % chances == 0; }
  u32 log_uniform(u32 most) { return static_cast<u32>(std::pow(most, std::uniform_real_distribution<>{}(random_))); }

  submit_options any_options() {
    return {.stream = one_in(2) ? stream_ : nullptr,
            .wait_for_stream = one_in(2),
            .overlap = one_in(2),
            .high_priority = one_in(12),
            .track_units = one_in(8),
            .order_stream = one_in(10)};
  }

  void start_job() {
    const u32 size = log_uniform(most_units_);
    const u32 seed = random_();
    switch (random_() % 8) {
      case 0: return start<spilling_probe>(random_units(size / 100 + 1, seed, 1 << 19, 8));
      case 1: return start<probe>(random_units(size / 16 + 1, seed, plain_.info().max_shared_bytes, 32, 100));
      case 2: return start<probe>(with_auto_warps(random_units(size / 4 + 1, seed, 30'000)));
      case 3: break;
      case 4: return start_rows(size / 4 + 1, seed);
      default: return start<probe>(random_units(size, seed, 300));
    }
    job& made = jobs_.emplace_back(job{.runs = plain_.make_buffer<u32>(size)});
    made.handle =
        plain_.submit_n(count{.runs = made.runs.data(), .bytes_step = one_in(2) ? 0U : 100U}, size, any_options());
  }

  template <class Task>
  void start(std::vector<probe_unit> units) {
    job made{.runs = plain_.make_buffer<u32>(units.size())};
    if (const std::size_t unit = random_() % units.size(); one_in(10)) {
      units[unit].fail_with = 5;
      made.failures = {{unit, 5}};
    }
    const Task task{made.runs.data()};
    submit_options how = any_options();
    if (!jobs_.empty() && jobs_.back().submitted && one_in(4)) {
      how.after = {jobs_.back().handle};
      made.may_be_dropped = true;
    }
    // Each plan and buffer of units is dropped while its batch is in flight.
    const u32 form = random_() % 8;
    if (form < 3) {
      send(made, task, plain_.make_plan(task, units), how);
    } else if (form < 5) {
      const buffer<probe_unit> on_device = plain_.make_buffer(units);
      const buffer<u32> counter = any_counter(units.size());
      const std::size_t bound = units.size() + (counter.data() != nullptr ? random_() % 100 : 0);
      send(made, task, device_units<probe_unit>{on_device.data(), bound, any_guess(), counter.data()}, how);
    } else {
      send(made, task, units, how);
    }
  }

  void start_rows(u32 size, u32 seed) {
    job made{.runs = plain_.make_buffer<u32>(size)};
    const buffer<u32> offsets = plain_.make_buffer(offsets_of(random_units(size, seed, 30'000)));
    const buffer<u32> counter = any_counter(size);
    const row_probe task{made.runs.data(), offsets.data()};
    send(made, task, device_indices{counter.data() != nullptr ? 2 * size : size, any_guess(), counter.data()},
         any_options());
  }

  buffer<u32> any_counter(std::size_t size) {
    return one_in(2) ? plain_.make_buffer(std::vector{static_cast<u32>(size)}) : buffer<u32>{};
  }

  demand any_guess() { return {log_uniform(1 << 20), one_in(2) ? auto_warps : static_cast<int>(log_uniform(64))}; }

  template <class Task, class Units>
  void send(job& made, const Task& task, const Units& units, const submit_options& how) {
    made.submitted = !one_in(3);
    made.tracked = made.submitted && how.track_units;
    made.handle = made.submitted                    ? plain_.submit(task, units, how)
                  : stream_ != nullptr && one_in(4) ? replay_in_graph(plain_, task, units)
                                                    : plain_.launch(task, units, stream_);
    if (one_in(6)) {
      std::promise<bool> was_ready;
      made.called_back = was_ready.get_future();
      made.handle.on_done(
          [was_ready = std::move(was_ready)](const batch& ended) mutable { was_ready.set_value(ended.ready()); });
    }
    jobs_.push_back(std::move(made));
  }

  template <class Runtime, class Task, class Units>
  batch replay_in_graph(Runtime& rt, const Task& task, const Units& units) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    EXPECT_EQ(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), cudaSuccess);
    batch captured = rt.launch(task, units, stream_);
    EXPECT_EQ(cudaStreamEndCapture(stream_, &graph), cudaSuccess);
    const beside_captures relaxed;
    EXPECT_EQ(cudaGraphInstantiate(&replay, graph), cudaSuccess);
    EXPECT_EQ(cudaGraphLaunch(replay, stream_), cudaSuccess);
    EXPECT_EQ(cudaStreamSynchronize(stream_), cudaSuccess);
    EXPECT_EQ(cudaGraphExecDestroy(replay), cudaSuccess);
    EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
    return captured;
  }

  void grow_tree() {
    const auto total = other_.make_buffer<u64>(1);
    const u32 depth = random_() % (stream_ != nullptr ? 12 : 5);
    const fan_out task{total.data(), depth, 2, one_in(2)};
    const std::vector<u32> roots(log_uniform(8), 0);
    if (one_in(2)) {
      other_.submit(task, roots, any_options());
    } else if (stream_ != nullptr && one_in(4)) {
      replay_in_graph(other_, task, other_.make_plan(task, roots));
    } else {
      one_in(2) ? other_.launch(task, other_.make_plan(task, roots), stream_) : other_.launch(task, roots, stream_);
    }
    const u64 expected = roots.size() * ((u64{2} << depth) - 1);
    EXPECT_EQ(total.to_host()[0], expected);
    units_run += expected;
  }

  void run_graph() {
    const u32 size = log_uniform(most_units_ / 8) + 1;
    const u32 seed = random_();
    std::vector<probe_unit> units = random_units(size, seed, one_in(4) ? other_.info().max_shared_bytes : 3000, 32);
    if (one_in(8)) units[random_() % size].fail_with = 5;
    const test_graph graph{one_in(2) ? units : with_auto_warps(units), random_edges(size, seed, log_uniform(size), 3),
                           seed};
    const graph_on_device rows{other_, graph};
    const auto values = other_.make_buffer<u32>(size);
    const fold task = rows.task(values, seed);
    const auto planned = [&] { return plan_graph(other_, task, graph.units, graph.edges); };
    const batch handle = !one_in(3)                        ? other_.submit(task, planned(), any_options())
                         : stream_ != nullptr && one_in(4) ? replay_in_graph(other_, task, planned())
                                                           : other_.launch(task, planned(), stream_);
    const bool cancels = one_in(8);
    if (cancels) handle.cancel();
    EXPECT_TRUE(has_folded(handle, values, graph.expected(seed), cancels)) << "seed " << seed;
    units_run += handle.progress();
  }

  void look_at(job& any) {
    const std::size_t size = any.runs.size();
    EXPECT_LE(any.handle.progress(), size);
    if (one_in(8)) {
      for (const running_unit& each : any.handle.running()) EXPECT_LT(each.unit, size);
    }
    if (any.tracked && any.handle.ready() && !any.may_be_dropped) {
      EXPECT_TRUE(any.handle.unit_ready(random_() % size));
    }
    if (one_in(10)) {
      any.handle.cancel();
      any.may_be_dropped = true;
    }
  }

  void finish_oldest() {
    job oldest = std::move(jobs_.front());
    jobs_.pop_front();
    bool dropped = false;
    try {
      while (!oldest.handle.wait_for(100us)) {
        if (one_in(2)) oldest.handle.wait();
      }
      EXPECT_THAT(oldest.failures, ::testing::IsEmpty());
    } catch (const batch_error& problem) {
      dropped = problem.cancelled();
      EXPECT_TRUE(dropped ? oldest.may_be_dropped : !oldest.failures.empty()) << problem.what();
    }
    const std::vector<u32> counted = oldest.runs.to_host();
    const std::size_t ran = oldest.handle.progress();
    EXPECT_EQ(ran != counted.size(), dropped);
    EXPECT_EQ(std::ranges::count(counted, 1U), ran);
    EXPECT_EQ(std::ranges::count(counted, 0U), counted.size() - ran);
    const bool failed = !oldest.failures.empty() && counted[oldest.failures[0].unit] != 0;
    EXPECT_EQ(oldest.handle.failures(), failed ? oldest.failures : std::vector<failure>{});
    EXPECT_TRUE(!oldest.called_back.valid() || oldest.called_back.get());
    units_run += ran;
  }

  plain_runtime& plain_;
  graph_runtime& other_;
  cudaStream_t stream_;
  u32 most_units_;
  std::mt19937 random_;
  std::deque<job> jobs_;
};

}  // namespace warploom::test
