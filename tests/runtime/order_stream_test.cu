// `submit_options::order_stream`.
#include <thread>

#include "support/tasks.cuh"

namespace warploom::test {
namespace {

__global__ void copy_words(const u32* from, u32* to) { to[threadIdx.x] = from[threadIdx.x]; }

/// A first launch would wait for every kernel.
void load_copy_words(const buffer<u32>& any) {
  copy_words<<<1, 1>>>(any.data(), any.data());
  ASSERT_CUDA(cudaDeviceSynchronize());
}

using ordered_streams = backend_test;
WARPLOOM_TEST_ON_BOTH(ordered_streams);

TEST_P(ordered_streams, alternate_submits_and_launches_without_the_host) {
  for (const u32 rows : {1U, 20U, scaled(20'000, 3)}) {
    auto rt =
        make_plain_runtime({.backend = GetParam(), .idle_timeout = 1h}, {.ring_slots = 4, .counter_origin = ~0U - 5});
    const buffer<u32> sides[] = {rt.make_buffer<u32>(rows * 32), rt.make_buffer<u32>(rows * 32)};
    const u32 rounds = scaled(300, 6);
    for (u32 round = 0; round < rounds; ++round) {
      rt.submit_n(shift{sides[0].data(), sides[1].data(), rows * 32}, rows, {.order_stream = true});
      rt.launch(shift{sides[1].data(), sides[0].data(), rows * 32}, device_indices{rows});
    }
    EXPECT_TRUE(all_equal(sides[0], 2 * rounds)) << rows << " rows";
  }
}

using held_streams = backend_test;
WARPLOOM_TEST_ON(held_streams, backend::cuda);

TEST_P(held_streams, go_on_when_the_batch_has_ended_failed_or_been_cancelled) {
  const shared_word gate{backend::cuda};
  const owned_stream own;
  auto rt = make_plain_runtime({.idle_timeout = std::chrono::seconds::max()});
  for (const cudaStream_t stream : {cudaStream_t{}, cudaStreamPerThread, own.get()}) {
    const auto runs = rt.make_buffer<u32>(8);
    const auto seen = rt.make_buffer<u32>(8);
    rt.park();
    load_copy_words(runs);
    gate.set(0);
    const submit_options how{.stream = stream, .order_stream = true};
    const batch held = rt.submit_n(count{.runs = runs.data(), .held = 1, .gate = gate.get()}, 8, how);
    const batch failing = rt.submit(probe{runs.data()}, std::vector<probe_unit>{{.fail_with = 4}}, how);
    const batch dropped = rt.submit_n(count{runs.data()}, 8, how);
    dropped.cancel();
    copy_words<<<1, 8, 0, stream>>>(runs.data(), seen.data());
    std::this_thread::sleep_for(20ms);
    EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
    gate.set(1);
    ASSERT_CUDA(cudaStreamSynchronize(stream));
    EXPECT_TRUE(held.ready() && failing.ready() && dropped.ready());
    EXPECT_THAT(seen.to_host(), ::testing::ElementsAre(2, 1, 1, 1, 1, 1, 1, 1));
  }
}

TEST_P(held_streams, wait_only_for_their_own_batch) {
  const shared_word gate{backend::cuda};
  const shared_word result{backend::cuda};
  const owned_stream stream;
  auto rt = make_plain_runtime(settings());
  const auto runs = rt.make_buffer<u32>(8);
  const auto urgent_runs = rt.make_buffer<u32>(8);
  rt.submit_n(count{.runs = runs.data(), .held = 1, .gate = gate.get()}, 8);
  for (u32 round = 1; round <= 20; ++round) {
    rt.submit_n(count{urgent_runs.data()}, 8, {.stream = stream, .high_priority = true, .order_stream = true});
    ASSERT_CUDA(cudaMemcpyAsync(result.get(), urgent_runs.data(), 4, cudaMemcpyDeviceToHost, stream.get()));
    ASSERT_CUDA(cudaStreamSynchronize(stream.get()));
    ASSERT_EQ(result.get()->load(), round);
  }
  gate.set(1);
  EXPECT_TRUE(all_equal(runs, 1));
}

TEST_P(held_streams, have_memory_that_is_given_back_beside_a_running_kernel) {
  const shared_word gate{backend::cuda};
  const shared_word started{backend::cuda};
  std::optional other{make_plain_runtime(settings())};
  other->submit_n(count{}, 0, {.order_stream = true});
  ASSERT_CUDA(cudaDeviceSynchronize());
  auto rt = make_plain_runtime(settings());
  const auto runs = rt.make_buffer<u32>(8);
  const batch held =
      rt.submit_n(count{.runs = runs.data(), .held = 1, .gate = gate.get(), .started = started.get()}, 8);
  started.await();
  other.reset();
  EXPECT_FALSE(held.ready());
  gate.set(1);
}

// Far more streams than hardware queues, with batches that change the geometry under them.
TEST_P(held_streams, never_deadlock_however_many_there_are) {
  constexpr u32 servers = 4;
  constexpr u32 streams_a_thread = 16;
  constexpr u32 rounds = 12;
  const std::vector<owned_stream> streams(servers * streams_a_thread);
  auto rt = make_plain_runtime(settings(), {.always_reshape = true});
  const auto runs = rt.make_buffer<u32>(streams.size() * 1024);
  const auto seen = rt.make_buffer<u32>(streams.size() * 1024);
  const auto others = rt.make_buffer<u32>(1024);
  const std::vector<probe_unit> kinds[] = {random_units(1024, 1, 100), random_units(1024, 2, half_the_arena(rt), 4)};
  const auto on_device = rt.make_buffer(kinds[1]);
  const device_units<probe_unit> beyond_their_bound{on_device.data(), 1024, {64}};
  load_copy_words(runs);
  const auto serve = [&](u32 thread) {
    std::mt19937 random{thread};
    for (u32 step = 0; step < rounds * streams_a_thread; ++step) {
      const u32 index = thread * streams_a_thread + step % streams_a_thread;
      const probe task{runs.data() + index * 1024};
      const submit_options how{.stream = streams[index],
                               .overlap = random() % 2 == 0,
                               .high_priority = random() % 8 == 0,
                               .order_stream = true};
      random() % 4 == 0 ? rt.submit(task, beyond_their_bound, how) : rt.submit(task, kinds[random() % 2], how);
      copy_words<<<1, 1024, 0, streams[index].get()>>>(task.runs, seen.data() + index * 1024);
      if (random() % 3 == 0)
        rt.submit(probe{others.data()}, kinds[random() % 2], {.wait_for_stream = false, .overlap = true});
    }
  };
  {
    std::vector<std::jthread> all(servers);
    for (u32 thread = 0; thread < servers; ++thread) all[thread] = std::jthread{serve, thread};
  }
  ASSERT_CUDA(cudaDeviceSynchronize());
  EXPECT_TRUE(all_equal(seen, rounds));
}

}  // namespace
}  // namespace warploom::test
