// Types that a kernel takes although they are not trivially copyable: `__half2`, and extended lambdas.
#include <cuda_fp16.h>

#include "support/every_path.cuh"

namespace warploom::test {

struct swap_and_scale {
  using unit = __half2;
  static constexpr bool portable = true;
  __half2 factor;
  __half2* values;

  __host__ __device__ demand needs(unit) const { return {.warps = 2}; }
  __host__ __device__ void operator()(group& g, unit added) const {
    const __half2 own = values[g.thread_rank()];
    values[g.thread_rank()] = g.warp().shfl_xor(own, 1) * factor + g.broadcast(own, 40) + added;
  }
};

template <class Function>
struct apply_between {
  using unit = u32;
  static constexpr bool portable = true;
  u32 before;
  Function function;
  u32* out;

  __host__ __device__ demand needs(unit) const { return {}; }
  __host__ __device__ void operator()(group&, unit id) const { out[id] = function(before + id); }
};

// nvcc allows an extended lambda only in a function that it can name, which a test's body is not.

void check_a_task_with_a_lambda(const options& settings, u32 factor) {
  const auto multiply = [=] __host__ __device__(u32 value) { return factor * value; };
  using task = apply_between<decltype(multiply)>;
  runtime<task> rt{settings};
  const auto out = rt.make_buffer<u32>(6);
  // Each task has gone before its units run.
  rt.submit_n(task{100, multiply, out.data()}, 3);
  const batch launched = rt.launch(task{10, multiply, out.data() + 3}, device_indices{3});
  launched.wait();
  EXPECT_THAT(out.to_host(), ::testing::ElementsAre(300, 303, 306, 30, 33, 36));
}

void check_tasks_of_two_lambdas(const options& settings, u32 warps) {
  const auto needs = [=] __host__ __device__(u32*) { return demand{.warps = warps}; };
  auto portable = make_task<u32*>(needs, [=] __host__ __device__(group&, u32 * word) { atomic_add(word, warps); });
  auto on_device =
      make_task<u32*>(needs, [] __device__(group & g, u32 * word) { atomicAdd(word, __popc(g.thread_rank())); });
  runtime<decltype(portable), decltype(on_device)> rt{settings};
  const auto out = rt.make_buffer<u32>(2);
  rt.submit(portable, std::vector{out.data(), out.data()});
  EXPECT_EQ(out.to_host()[0], 2 * 64 * 2U);
  const auto submit = [&] { rt.submit(on_device, std::vector{out.data() + 1}).wait(); };
  if (settings.backend == backend::cpu) {
    EXPECT_THAT(submit, throws_with("CPU back end", "portable"));
    return;
  }
  submit();
  EXPECT_EQ(out.to_host()[1], 64 * 6 / 2U);
}

namespace {

using kernel_types = backend_test;
WARPLOOM_TEST_ON_BOTH(kernel_types);

TEST_P(kernel_types, half2_works_in_buffers_tasks_units_and_collectives) {
  runtime<swap_and_scale> rt{settings()};
  std::vector<__half2> values(64);
  for (int at = 0; at < 64; ++at) values[at] = __floats2half2_rn(at, -at);
  const auto there = rt.make_buffer(values);
  rt.submit(swap_and_scale{__floats2half2_rn(2, 3), there.data()}, std::vector{__floats2half2_rn(5, 7)}).wait();
  values = there.to_host();
  for (int at = 0; at < 64; ++at) {
    EXPECT_EQ(__low2float(values[at]), 2 * (at ^ 1) + 40 + 5);
    EXPECT_EQ(__high2float(values[at]), -3 * (at ^ 1) - 40 + 7);
  }
}

TEST_P(kernel_types, a_task_can_hold_a_lambda) { check_a_task_with_a_lambda(settings(), 3); }
TEST_P(kernel_types, two_lambdas_make_a_task) { check_tasks_of_two_lambdas(settings(), 2); }

}  // namespace
}  // namespace warploom::test
