// What the body of a narrow unit can do, while its neighbours in the warp do something else.
#include <algorithm>
#include <numeric>

#include "support/every_path.cuh"

namespace warploom::test {
namespace {

/// Associative, but not commutative.
struct affine {
  u32 factor = 1;
  u32 term = 0;

  __host__ __device__ affine operator()(affine first, affine then) const {
    return {first.factor * then.factor, first.term * then.factor + then.term};
  }
};

/// Each unit goes round its own number of times, and takes its own branch each time.
template <unsigned Threads>
struct go_own_way {
  using unit = u32;
  static constexpr bool portable = true;
  static constexpr unsigned threads = Threads;
  findings* found;

  __host__ __device__ static u32 words(unit index) { return scramble(index) % 70; }
  __host__ __device__ demand needs(unit index) const { return {.shared_bytes = bytes_for<u32>(words(index))}; }

  __host__ __device__ void operator()(group& g, unit index) const {
    const auto own = g.shared<u32>(words(index));
    bool right = g.size() == Threads && g.thread_rank() < Threads && g.num_warps() == 1 && g.warp_rank() == 0;
    for (u32 round = 0; round < scramble(~index) % 5; ++round) {
      const u32 seed = scramble(index * 8 + round);
      right = (seed % 2 == 0 ? share_memory(g, own, seed) : combine(g, seed)) && right;
    }
    found->note(g, right);
  }

  __host__ __device__ static bool share_memory(const group& g, cuda::std::span<u32> own, u32 seed) {
    for (u32 at = g.thread_rank(); at < own.size(); at += g.size()) own[at] = seed + at;
    g.sync();
    bool right = true;
    for (u32 at = 0; at < own.size(); ++at) right = right && own[at] == seed + at;
    g.sync();
    return right;
  }

  __host__ __device__ static bool combine(const group& g, u32 seed) {
    const u32 rank = g.thread_rank();
    const auto value_of = [&](u32 thread) { return scramble(seed + thread); };
    u64 sum = 0;
    u32 sum_before = 0;
    affine before;
    for (u32 thread = 0; thread < Threads; ++thread) {
      sum += value_of(thread);
      if (thread >= rank) continue;
      sum_before += value_of(thread);
      before = affine{}(before, {value_of(thread) | 1, thread});
    }
    const affine own{value_of(rank) | 1, rank};
    const u32 chosen = seed / 2 % Threads;
    const bool answers[] = {g.reduce(u64{value_of(rank)}, cuda::std::plus<>{}) == sum,
                            g.exclusive_scan(value_of(rank), cuda::std::plus<>{}) == sum_before,
                            g.exclusive_scan(own, affine{}).term == before.term,
                            g.inclusive_scan(own, affine{}).term == affine{}(before, own).term,
                            g.broadcast(value_of(rank), chosen) == value_of(chosen),
                            g.any(rank == chosen && seed % 3 == 0) == (seed % 3 == 0),
                            g.all(rank != chosen || seed % 5 == 0) == (seed % 5 == 0)};
    bool right = true;
    for (const bool answer : answers) right = right && answer;
    return right;
  }
};

/// Unit i sorts i pairs, from i(i - 1) / 2 on.
struct sort_few {
  using unit = u32;
  static constexpr bool portable = true;
  static constexpr unsigned threads = 4;
  static constexpr unsigned alignment = 256;
  u32* keys;
  u32* values;

  __host__ __device__ demand needs(unit count) const { return {.shared_bytes = group_sort<u32, u32>::bytes(count)}; }

  __host__ __device__ void operator()(group& g, unit count) const {
    struct alignas(alignment) tile {};
    if (reinterpret_cast<std::uintptr_t>(g.shared<tile>(0).data()) % alignment != 0) g.fail(1);
    const u32 first = count * (count - 1) / 2;
    const group_sort sorted{g, keys + first, values + first, count};
    for (u32 at = g.thread_rank(); at < count; at += g.size()) {
      keys[first + at] = sorted.key(at);
      values[first + at] = sorted.value(at);
    }
  }
};

using bodies_runtime = runtime<go_own_way<1>, go_own_way<2>, go_own_way<4>, go_own_way<8>, go_own_way<16>, sort_few>;

using narrow_bodies = backend_test;
WARPLOOM_TEST_ON_BOTH(narrow_bodies);

TEST_P(narrow_bodies, diverge_sync_and_combine_at_every_width) {
  bodies_runtime rt{settings()};
  const u32 units = scaled(300'007, 1'203);
  expect_nothing_wrong(rt, go_own_way<1>{}, units);
  expect_nothing_wrong(rt, go_own_way<2>{}, units);
  expect_nothing_wrong(rt, go_own_way<4>{}, units);
  expect_nothing_wrong(rt, go_own_way<8>{}, units);
  expect_nothing_wrong(rt, go_own_way<16>{}, units);
}

TEST_P(narrow_bodies, take_turns_in_a_small_arena) {
  options small = settings();
  small.arena_bytes = 16 << 10;
  bodies_runtime rt{small};
  expect_nothing_wrong(rt, go_own_way<1>{}, scaled(30'001, 601));
}

TEST_P(narrow_bodies, sort_in_registers_and_beyond_in_aligned_memory) {
  bodies_runtime rt{settings()};
  constexpr u32 units = 100;
  std::vector<u32> positions(units * (units - 1) / 2);
  std::iota(positions.begin(), positions.end(), 0);
  std::vector<u32> keys(positions.size());
  std::ranges::transform(positions, keys.begin(), [](u32 at) { return scramble(at) % 40 - 20; });
  const auto on_device = rt.make_buffer(keys);
  const auto values = rt.make_buffer(positions);
  rt.submit_n(sort_few{on_device.data(), values.data()}, units).wait();

  for (u32 size = 1, first = 0; size < units; first += size++) {
    std::ranges::stable_sort(std::span{positions}.subspan(first, size), {}, [&](u32 at) { return keys[at]; });
  }
  EXPECT_EQ(values.to_host(), positions);
  std::ranges::transform(positions, positions.begin(), [&](u32 at) { return keys[at]; });
  EXPECT_EQ(on_device.to_host(), positions);
}

}  // namespace
}  // namespace warploom::test
