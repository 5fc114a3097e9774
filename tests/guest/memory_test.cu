// Memory comes back.
#include <numeric>

#include "guest/own_process.cuh"

namespace warploom::test {
namespace {

class memory : public backend_test {
 protected:
  /// Device and host memory together. On a GPU, as the driver and the kernel count them.
  double mebibytes_in_use() const {
    if (!on_gpu()) return static_cast<double>(script.device_bytes + script.pinned_bytes) / mebibyte;
    return used_device_mebibytes() + resident_mebibytes();
  }

  void expect_growth_below(double limit, double before) const {
    const double growth = mebibytes_in_use() - before;
    std::cout << growth << " MiB are held\n";
    EXPECT_LT(growth, limit);
  }

  /// The CPU back end would take minutes over them, so there the batch only gets its memory.
  void run(plain_runtime& rt, const buffer<u32>& runs, std::span<const u32> units) const {
    if (on_gpu()) return submit_counts(rt, runs, units).wait();
    const held_batch ahead{rt, GetParam()};
    const batch dropped = submit_counts(rt, runs, units);
    dropped.cancel();
    ahead.release();
    EXPECT_THROW(dropped.wait(), batch_error);
  }

  static std::vector<u32> make_units(std::size_t size) {
    std::vector<u32> units(size);
    for (std::size_t at = 0; at < size; at += counters) {
      std::iota(units.data() + at, units.data() + std::min(at + counters, size), 0);
    }
    return units;
  }

  static constexpr u32 counters = 1 << 16;
  static constexpr double bytes_a_unit = 52;  // of staging and of scratch
  platform_script script;
};
WARPLOOM_TEST_ON_BOTH(memory);

TEST_P(memory, of_batches_that_grow_stays_near_what_is_in_flight_and_goes_at_a_park) {
  in_own_process([&] {
    const std::vector<u32> units = make_units(scaled(16 << 20, 3 << 20));
    auto rt = make_plain_runtime(settings(), script.knobs());
    const auto runs = rt.make_buffer<u32>(counters);
    const double before = mebibytes_in_use();
    for (std::size_t size = 1 << 20; size <= units.size(); size += size / scaled(16, 6)) {
      run(rt, runs, std::span{units}.first(size));
      ASSERT_LT(mebibytes_in_use() - before, 200 + 2.5 * bytes_a_unit * static_cast<double>(size) / mebibyte) << size;
    }
    rt.park();
    expect_growth_below(on_gpu() ? 200 : 100, before);
  });
}

TEST_P(memory, of_one_huge_batch_goes_at_a_park_or_soon_after_under_a_load_of_small_ones) {
  in_own_process([&] {
    const std::vector<u32> units = make_units(scaled(100'000'000, 4 << 20));
    auto rt = make_plain_runtime({.backend = GetParam(), .idle_timeout = std::chrono::seconds::max()}, script.knobs());
    const auto runs = rt.make_buffer<u32>(counters);
    const double before = mebibytes_in_use();
    run(rt, runs, units);
    ASSERT_GT(mebibytes_in_use() - before, 100) << "the measure does not work";
    rt.park();
    expect_growth_below(100, before);

    if (!on_gpu()) rt = make_plain_runtime(settings(), script.knobs());
    run(rt, runs, std::span{units}.first(scaled(20'000'000, 4 << 20)));
    EXPECT_TRUE(eventually([&] {
      submit_counts(rt, runs, std::span{units}.first(600)).wait();
      return mebibytes_in_use() - before < 100;
    }));
  });
}

TEST_P(memory, of_a_dropped_buffer_is_released_when_its_batches_end) {
  in_own_process([&] {
    auto rt = make_plain_runtime(settings(), script.knobs());
    held_batch held{rt, GetParam()};
    std::size_t size = 200 << 20;
    if (std::size_t total = 0; on_gpu()) {
      ASSERT_CUDA(cudaMemGetInfo(&size, &total));
      size = size / 3 * 2;
    }
    const double before = mebibytes_in_use();
    const auto is_back = [&] { return mebibytes_in_use() - before < 100; };
    for (const bool waits : {true, false}) {
      held.release();
      rt.park();
      {
        const auto large = rt.make_buffer<char>(size);
        held.restart(rt);
      }
      EXPECT_FALSE(held.handle.wait_for(50ms));
      EXPECT_FALSE(is_back());
      held.release();
      if (waits) held.handle.wait();
      EXPECT_TRUE(waits ? is_back() : eventually(is_back));
      if (void* again = nullptr; on_gpu()) {
        ASSERT_CUDA(cudaMalloc(&again, size));
        ASSERT_CUDA(cudaFree(again));
      }
    }
    rt.make_buffer<char>(size);
    EXPECT_TRUE(is_back());
  });
}

TEST_P(memory, for_launches_that_spawn_is_shared_by_all_streams_and_graph_nodes) {
  in_own_process([&] {
    constexpr u32 stream_count = 32;
    const u32 nodes = scaled(100, 0);
    const std::vector<owned_stream> streams(scaled(stream_count, 0));
    const double before = mebibytes_in_use();
    auto rt = make_spawning_runtime(settings(), script.knobs());
    const auto total = rt.make_buffer<u64>(1);
    const u32 depth = scaled(12, 3);
    const fan_out task{total.data(), depth, 2};
    const auto planned = rt.make_plan(task, std::vector<u32>(3, 0));
    {
      const held_batch ahead{rt, GetParam()};  // so that all are in flight at once
      std::array<char, stream_count> names{};  // which is all that a stream is to the CPU back end
      for (u32 each = 0; each < stream_count; ++each) {
        rt.launch(task, planned, on_gpu() ? streams[each].get() : reinterpret_cast<cudaStream_t>(&names[each]));
      }
    }
    rt.park();
    if (on_gpu()) {
      cudaGraph_t graph = nullptr;
      cudaGraphExec_t replay = nullptr;
      ASSERT_CUDA(cudaStreamBeginCapture(streams[0].get(), cudaStreamCaptureModeGlobal));
      for (u32 node = 0; node < nodes; ++node) rt.launch(task, planned, streams[0]);
      ASSERT_CUDA(cudaStreamEndCapture(streams[0].get(), &graph));
      ASSERT_CUDA(cudaGraphInstantiate(&replay, graph));
      for (int round = 0; round < 2; ++round) ASSERT_CUDA(cudaGraphLaunch(replay, streams[0].get()));
      for (u32 each = 1; each < stream_count; ++each) rt.launch(task, planned, streams[each]);
      ASSERT_CUDA(cudaDeviceSynchronize());
    }
    expect_growth_below(500, before);
    EXPECT_EQ(total.to_host()[0], scaled(2 * stream_count - 1 + 2 * nodes, stream_count) * 3 * ((u64{2} << depth) - 1));
  });
}

TEST_P(memory, works_where_the_driver_has_no_pool_of_host_memory) {
  in_own_process([&] {
    auto rt = make_plain_runtime(settings(), {.pool_mapped = false});
    for (const u32 size : {5U, 300U, scaled(3'000'000, 2000)}) {
      EXPECT_TRUE(runs_once(rt, random_units(size, 1, 100)));
      rt.park();
    }
  });
}

}  // namespace
}  // namespace warploom::test
