// The code that the manual shows.
#include <cstdint>
#include <sstream>
#include <vector>

#include <warploom/warploom.cuh>

#include "support/fixture.hpp"

namespace manual {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

struct reverse_rows {
  struct unit {
    std::uint32_t first, count;
  };
  static constexpr bool portable = true;
  float* values;

  __host__ __device__ warploom::demand needs(unit u) const {
    return {.shared_bytes = warploom::bytes_for<float>(u.count)};
  }
  __host__ __device__ void operator()(warploom::group& g, unit u) const {
    cuda::std::span<float> row = g.shared<float>(u.count);
    for (auto i = g.thread_rank(); i < u.count; i += g.num_threads()) row[i] = values[u.first + i];
    g.sync();
    for (auto i = g.thread_rank(); i < u.count; i += g.num_threads()) values[u.first + i] = row[u.count - 1 - i];
  }
};

struct reverse_short_rows : reverse_rows {
  static constexpr unsigned threads = 4;
};

struct count_leaves {
  using unit = std::uint32_t;
  static constexpr bool portable = true;
  unsigned* leaves;
  unsigned depth;

  __host__ __device__ warploom::demand needs(unit) const { return {}; }
  __host__ __device__ void operator()(warploom::group& g, unit, auto& next) const {
    if (depth > 0) return next.spawn_n(count_leaves{leaves, depth - 1}, 3);
    if (g.thread_rank() == 0) warploom::atomic_add(leaves, 1);
  }
};

/// Spins until `*gate` is set, and then fails with that code.
struct wait_then_fail {
  using unit = std::uint32_t;
  static constexpr bool portable = true;
  warploom::detail::mapped_word<std::uint32_t>* gate;

  __host__ __device__ warploom::demand needs(unit) const { return {}; }
  __host__ __device__ void operator()(warploom::group& g, unit) const {
    while (g.warp().any(gate->load() == 0)) warploom::detail::nap(1000);
    g.fail(static_cast<int>(gate->load()));
  }
};

using runtime = warploom::runtime<reverse_rows, reverse_short_rows, count_leaves, wait_then_fail>;

class examples : public warploom::test::backend_test {
 protected:
  const std::vector<float> host_values{1, 2, 3, 4, 5};
  const std::vector<reverse_rows::unit> rows{{0, 2}, {2, 3}};
};

WARPLOOM_TEST_ON_BOTH(examples);

TEST_P(examples, submit) {
  runtime rt{settings()};
  auto values = rt.make_buffer(host_values);
  rt.submit(reverse_rows{values.data()}, rows).wait();
  std::vector<float> result = values.to_host();
  EXPECT_THAT(result, ElementsAre(2, 1, 5, 4, 3));
}

TEST_P(examples, narrow) {
  runtime rt{settings()};
  auto values = rt.make_buffer(host_values);
  rt.submit(reverse_short_rows{{values.data()}}, rows).wait();
  EXPECT_THAT(values.to_host(), ElementsAre(2, 1, 5, 4, 3));
}

TEST_P(examples, overlap) {
  runtime rt{settings()};
  const auto a = rt.make_buffer(host_values);
  const auto b = rt.make_buffer(host_values);
  const auto plan = rt.make_plan(reverse_rows{}, rows);
  warploom::batch first = rt.submit(reverse_rows{a.data()}, plan);
  warploom::batch beside = rt.submit(reverse_rows{b.data()}, plan, {.overlap = true});
  warploom::batch second = rt.submit(reverse_rows{a.data()}, plan, {.overlap = true, .after = {first}});
  second.wait();
  beside.wait();
  EXPECT_EQ(a.to_host(), host_values);
  EXPECT_THAT(b.to_host(), ElementsAre(2, 1, 5, 4, 3));
}

TEST_P(examples, spawn) {
  runtime rt{settings()};
  const auto leaves = rt.make_buffer<unsigned>(1);
  rt.submit_n(count_leaves{leaves.data(), 4}, 2).wait();
  EXPECT_THAT(leaves.to_host(), ElementsAre(2 * 81));
}

TEST_P(examples, ask_what_is_running_and_what_failed) {
  const warploom::test::shared_word gate{GetParam()};
  runtime rt{settings()};
  const warploom::batch work = rt.submit_n(wait_then_fail{gate.get()}, 1);
  while (work.running().empty()) continue;

  std::ostringstream log;
  if (!work.wait_for(100ms)) {
    for (const warploom::running_unit& each : work.running()) {
      log << "unit " << each.unit << " has run for " << each.elapsed / 1ms << " ms\n";
    }
  }
  gate.set(42);
  try {
    work.wait();
  } catch (const warploom::batch_error& problem) {
    for (const warploom::failure& each : problem.failures()) log << "unit " << each.unit << ": " << each.code << '\n';
  }
  EXPECT_THAT(log.str(), ::testing::MatchesRegex("unit 0 has run for [0-9]+ ms\nunit 0: 42\n"));
}

class graphs : public examples {};
WARPLOOM_TEST_ON(graphs, warploom::backend::cuda);

void check(cudaError_t status) { ASSERT_EQ(status, cudaSuccess); }

TEST_P(graphs, replay_a_launch) {
  runtime rt;
  const auto values = rt.make_buffer(host_values);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  check(cudaStreamCreate(&stream));

  const auto plan = rt.make_plan(reverse_rows{}, rows);
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  rt.launch(reverse_rows{values.data()}, plan, stream);
  check(cudaStreamEndCapture(stream, &graph));

  check(cudaGraphInstantiate(&replay, graph));
  for (int each = 0; each < 3; ++each) check(cudaGraphLaunch(replay, stream));
  check(cudaStreamSynchronize(stream));
  EXPECT_THAT(values.to_host(), ElementsAre(2, 1, 5, 4, 3));
  check(cudaGraphExecDestroy(replay));
  check(cudaGraphDestroy(graph));
  check(cudaStreamDestroy(stream));
}

}  // namespace manual
