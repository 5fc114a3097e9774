// `batch::on_done`.
#include <future>

#include "runtime/fake_platform.hpp"
#include "support/tasks.cuh"

namespace warploom::test {
namespace {

using callbacks = backend_test;
WARPLOOM_TEST_ON_BOTH(callbacks);

/// What a callback finds, or "the caller's thread".
std::future<std::string> fate_of(const batch& any) {
  std::promise<std::string> fate;
  std::future<std::string> found = fate.get_future();
  any.on_done([fate = std::move(fate), caller = std::this_thread::get_id()](const batch& ended) mutable {
    try {
      const bool is_ready = ended.wait_for(0s);
      fate.set_value(std::this_thread::get_id() == caller ? "the caller's thread" : is_ready ? "ended" : "early");
    } catch (const error& problem) {
      fate.set_value(problem.what());
    }
  });
  return found;
}

TEST_P(callbacks, come_on_another_thread_however_the_batch_ends) {
  using ::testing::HasSubstr;
  const shared_word gate{GetParam()};
  std::optional rt{make_plain_runtime(settings())};
  const auto runs = rt->make_buffer<u32>(5);
  auto held = fate_of(rt->submit_n(count{.runs = runs.data(), .held = 1, .gate = gate.get()}, 5));
  const batch failing = rt->submit(probe{runs.data()}, std::vector<probe_unit>{{.fail_with = 4}});
  auto failed = fate_of(failing);
  auto dropped = fate_of(rt->submit_n(count{runs.data()}, 5, {.after = {failing}}));
  EXPECT_EQ(fate_of(rt->submit_n(count{runs.data()}, 5, {.high_priority = true})).get(), "ended");
  EXPECT_EQ(held.wait_for(20ms), std::future_status::timeout);
  gate.set(1);
  EXPECT_EQ(held.get(), "ended");
  EXPECT_THAT(failed.get(), HasSubstr("code 4"));
  EXPECT_THAT(dropped.get(), HasSubstr("cancelled"));
  EXPECT_EQ(fate_of(rt->launch(count{runs.data()}, device_indices{5})).get(), "ended");
  EXPECT_EQ(fate_of(batch{}).get(), "ended");
  rt.reset();
  EXPECT_THAT(fate_of(failing).get(), HasSubstr("code 4"));
}

TEST_P(callbacks, come_once_each_and_in_order_even_if_some_throw) {
  const u32 size = scaled(3000, 40);
  std::vector<u32> called;
  {
    auto rt = make_plain_runtime(settings(), {.ring_slots = 8});
    const auto runs = rt.make_buffer<u32>(3);
    for (u32 each = 0; each < size; ++each) {
      rt.submit_n(count{runs.data()}, 1 + each % 3).on_done([&called, each](const batch&) {
        called.push_back(each);
        if (each % 7 == 0) throw std::runtime_error{"from a callback"};
        if (each % 11 == 0) throw each;  // NOLINT(bugprone-std-exception-baseclass,hicpp-exception-baseclass)
      });
    }
  }
  ASSERT_EQ(called.size(), size);
  EXPECT_EQ(std::ranges::adjacent_find(called, std::greater_equal{}), called.end());
}

TEST_P(callbacks, may_submit_and_the_runtime_waits_for_all_of_that) {
  const u32 length = scaled(500, 10);
  buffer<u32> runs;
  u32 links = 0;
  std::function<void(const batch&)> go_on;
  {
    auto rt = make_plain_runtime(settings());
    runs = rt.make_buffer<u32>(5);
    go_on = [&](const batch&) {
      if (links++ < length) rt.submit_n(count{runs.data()}, 5).on_done(go_on);
    };
    go_on({});
  }
  EXPECT_EQ(links, length + 1);
  EXPECT_TRUE(all_equal(runs, length));
}

TEST_P(callbacks, may_destroy_their_runtime) {
  auto rt = std::make_unique<plain_runtime>(make_plain_runtime(settings()));
  const auto runs = rt->make_buffer<u32>(5);
  const batch first = rt->submit_n(count{runs.data()}, 5);
  const batch second = rt->submit_n(count{runs.data()}, 5);
  first.on_done([owned = std::move(rt)](const batch&) mutable { owned.reset(); });
  EXPECT_EQ(fate_of(second).get(), "ended");
  EXPECT_TRUE(all_equal(runs, 2));
}

TEST_P(callbacks, come_when_the_device_is_lost) {
  platform_script script{.style = launch_style::when_asked, .hold_launches = true};
  auto rt = make_plain_runtime(settings(), script.knobs());
  auto lost = fate_of(rt.submit_n(count{}, 5));
  script.was_reset = true;
  EXPECT_THAT(lost.get(), ::testing::HasSubstr("cudaDeviceReset"));
}

}  // namespace
}  // namespace warploom::test
