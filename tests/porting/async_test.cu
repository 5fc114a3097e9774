// What a unit starts ends with it, or checked mode says so.
#include <numeric>

#include "porting/async_tasks.cuh"

namespace warploom::test {
namespace {

class ported_code : public backend_test {
 protected:
  using async_runtime = runtime<have_habit, load_swizzled>;
  static constexpr u32 units = 100'000;

  void start(bool checked = false) {
    rt_ = std::make_unique<async_runtime>(options{.checked = checked});
    std::vector<u32> numbers(have_habit::source_words);
    std::iota(numbers.begin(), numbers.end(), 0);
    source_ = rt_->make_buffer(numbers);
  }

  void expect_harmless(habit kind, u32* stored = nullptr) {
    for (const widths warps : {widths{1}, widths{2}, widths{1, 4}}) {
      expect_nothing_wrong(*rt_, have_habit{kind, warps, source_.data(), stored}, units);
    }
  }

  void expect_named(habit kind) {
    const auto found = rt_->make_buffer<findings>(1);
    const batch careless = rt_->submit_n(have_habit{kind, {1, 4}, source_.data(), nullptr, found.data()}, units);
    EXPECT_THAT([&] { careless.wait(); }, throws_with<batch_error>("left a bulk copy in flight, or an mbarrier valid"));
    for (const failure& each : careless.failures()) {
      ASSERT_EQ(each.code, failure::left_unfinished);
      ASSERT_EQ(each.unit % 2, 1U) << "it did nothing wrong";
    }
    EXPECT_EQ(found.to_host()[0].wrong, 0U);
  }

  std::unique_ptr<async_runtime> rt_;
  buffer<u32> source_;
};
WARPLOOM_TEST_ON(ported_code, backend::cuda);

class ported_hopper_code : public ported_code {
 protected:
  void SetUp() override {
    ported_code::SetUp();
    if (IsSkipped()) return;
    int major = 0;
    ASSERT_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
    if (major < 9) GTEST_SKIP() << "bulk copies need sm_90";
  }
};
WARPLOOM_TEST_ON(ported_hopper_code, backend::cuda);

TEST_P(ported_code, may_leave_a_prefetch_in_flight) {
  start();
  expect_harmless(habit::prefetch_too_far);
  expect_harmless(habit::prefetch_uncommitted);
}

TEST_P(ported_code, need_not_invalidate_a_barrier_or_a_pipeline_from_the_group) {
  for (const bool checked : {false, true}) {
    start(checked);
    expect_harmless(habit::barrier_from_group);
    expect_harmless(habit::pipeline_from_group);
  }
}

TEST_P(ported_code, that_syncs_the_whole_block_is_named_by_checked_mode) {
  for (const u32 warps : {1U, 2U, 32U}) {
    const auto run = [&] {
      start(true);
      const auto found = rt_->make_buffer<findings>(1);
      const have_habit task{habit::sync_the_block, {warps}, source_.data(), nullptr, found.data()};
      exit_with_error_of([&] { rt_->submit_n(task, warps == 2 ? 2 : units).wait(); });
    };
    EXPECT_EXIT(run(), ::testing::ExitedWithCode(1), "called __syncthreads.*g.sync") << warps;
  }
}

TEST_P(ported_hopper_code, may_leave_a_bulk_store_in_flight) {
  start();
  const auto stored = rt_->make_buffer<u32>(units / 2 * have_habit::stored_words);
  expect_harmless(habit::store_in_bulk, stored.data());
  const std::vector<u32> words = stored.to_host();
  for (u32 at = 0; at < words.size(); ++at) ASSERT_EQ(words[at], at / have_habit::stored_words * 2 + 1);
}

TEST_P(ported_hopper_code, that_leaves_a_raw_barrier_or_a_bulk_load_is_named_by_checked_mode) {
  start(true);
  expect_named(habit::raw_barrier);
  expect_named(habit::bulk_load_in_flight);
}

TEST_P(ported_hopper_code, gets_a_swizzled_tile_through_a_tensor_map) {
  for (const bool checked : {false, true}) {
    start(checked);
    ASSERT_CUDA(cudaSetDevice(0));  // the driver's call needs a current context
    void* found = nullptr;
    ASSERT_CUDA(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &found, 12000, cudaEnableDefault));
    const auto encode = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(found);
    const cuuint64_t extents[] = {32, 2000};
    const cuuint64_t row_bytes = 128;
    const cuuint32_t box[] = {32, 8};
    const cuuint32_t steps[] = {1, 1};
    CUtensorMap map;
    ASSERT_EQ(encode(&map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2, source_.data(), extents, &row_bytes, box, steps,
                     CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                     CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
              CUDA_SUCCESS);
    const auto maps = rt_->make_buffer(std::span{&map, 1});
    for (const widths warps : {widths{1}, widths{1, 4}})
      expect_nothing_wrong(*rt_, load_swizzled{warps, maps.data()}, units);
  }
}

}  // namespace
}  // namespace warploom::test
