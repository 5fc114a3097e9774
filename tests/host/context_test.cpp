// Entering and leaving a context, on a mock of a driver with two GPUs.
#include <gmock/gmock.h>

#include <vector>

#include "platform/cuda_context.hpp"
#include "support/fixture.hpp"

struct CUctx_st {  // NOLINT(readability-identifier-naming): what a CUcontext points to
  int device;
  unsigned long long id;  ///< zero until it is started
};

namespace warploom::test {
namespace {

struct mock_machine {
  CUctx_st primary[2] = {{0, 0}, {1, 0}};
  std::vector<CUcontext> stack;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

  CUcontext current() const { return stack.empty() ? nullptr : stack.back(); }
} machine;

constexpr detail::driver_calls mock_driver{
    .current = [](CUcontext* to) { return *to = machine.current(), CUDA_SUCCESS; },
    .push = [](CUcontext context) { return machine.stack.push_back(context), CUDA_SUCCESS; },
    .pop = [](CUcontext*) { return machine.stack.pop_back(), CUDA_SUCCESS; },
    .id_of =
        [](CUcontext context, unsigned long long* to) {
          return (*to = context->id) != 0 ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
        },
    .current_device = [](CUdevice* to) { return *to = machine.current()->device, CUDA_SUCCESS; },
    .context_of = [](CUstream, CUcontext*) { return CUDA_ERROR_INVALID_HANDLE; },
    .exchange_capture_mode = [](CUstreamCaptureMode* mode) { return std::swap(*mode, machine.mode), CUDA_SUCCESS; },
    .start_primary = [](CUcontext* to,
                        CUdevice device) { return *to = &machine.primary[device], (*to)->id = 7, CUDA_SUCCESS; }};

class contexts : public ::testing::Test {
  void SetUp() override { machine = {}; }
};

TEST_F(contexts, on_another_gpu_start_none_on_the_first_and_leave_the_thread_as_it_was) {
  const detail::cuda_context second{mock_driver, 1};
  {
    const detail::call_scope scope{second};
    EXPECT_EQ(machine.current(), &machine.primary[1]);
    EXPECT_EQ(machine.mode, CU_STREAM_CAPTURE_MODE_RELAXED);
  }
  EXPECT_EQ(machine.primary[0].id, 0U);
  EXPECT_EQ(machine.current(), nullptr);
  EXPECT_EQ(machine.mode, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

TEST_F(contexts, of_a_thread_come_back_and_own_its_default_stream_only_on_the_same_gpu) {
  const detail::cuda_context second{mock_driver, 1};
  for (CUctx_st own : {CUctx_st{0, 8}, CUctx_st{1, 9}}) {
    machine.stack = {&own};
    EXPECT_TRUE(detail::call_scope{second});
    EXPECT_THAT(machine.stack, ::testing::ElementsAre(&own));
    EXPECT_EQ(second.home_of(nullptr), own.device == 1 ? &own : second.get());
    EXPECT_EQ(detail::cuda_context(mock_driver, 1).get(), second.home_of(nullptr));
  }
}

TEST_F(contexts, that_were_reset_are_not_entered_even_once_they_have_started_again) {
  const detail::cuda_context first{mock_driver, 0};
  for (const unsigned long long id : {0, 8}) {
    machine.primary[0].id = id;
    EXPECT_FALSE((detail::call_scope{std::nothrow, first}));
    EXPECT_THAT([&] { const detail::call_scope scope{first}; }, throws_with("cudaDeviceReset"));
    EXPECT_EQ(machine.current(), nullptr);
  }
}

}  // namespace
}  // namespace warploom::test
