// A group and its tiles, handed to cooperative groups and to cuCollections.
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#if __has_include(<cuco/static_set_ref.cuh>) && defined(__NVCC__)
#include <cuco/static_set.cuh>
#define WARPLOOM_TEST_CUCO
#endif

#include <numeric>

#include <warploom/tile.cuh>

#include "support/every_path.cuh"

namespace warploom::test {
namespace {

namespace cg = cooperative_groups;

/// Written for any cooperative group.
template <class Group>
__device__ bool reverses(Group any, u32* words) {
  words[any.thread_rank()] = any.thread_rank();
  cg::sync(any);
  return words[cg::group_size(any) - 1 - cg::thread_rank(any)] == any.num_threads() - 1 - any.thread_rank();
}

struct use_tiles {
  using unit = u32;
  widths warps;
  const u32* numbers;
  findings* found;

  __host__ __device__ demand needs(unit id) const {
    return {.shared_bytes = 3 * 128 * warps.of(id), .warps = warps.of(id)};
  }

  __device__ void operator()(group& g, unit id) const {
    bool right = reverses(g, g.shared<u32>(g.size()).data());
    right &= reverses(g.warp(), &g.shared<u32>(g.size())[g.warp_rank() * 32]);

    const auto eight = tile_of<8>(g);
    right &=
        eight.meta_group_rank() * 8 + eight.thread_rank() == g.thread_rank() && eight.meta_group_size() == g.size() / 8;
    right &= cg::reduce(eight, g.thread_rank(), cg::greater<u32>()) == (g.thread_rank() | 7);
    right &= cg::exclusive_scan(tile_of<32>(g), id) == id * (g.thread_rank() % 32);
    u32* copy = &g.shared<u32>(g.size())[eight.meta_group_rank() * 8];
    cg::memcpy_async(eight, copy, numbers + id % 100, 8 * sizeof(u32));
    cg::wait(eight);
    found->note(g, right && copy[7 - eight.thread_rank()] == id % 100 + 7 - eight.thread_rank());
  }
};

using other_libraries = backend_test;
WARPLOOM_TEST_ON(other_libraries, backend::cuda);

TEST_P(other_libraries, cooperative_groups_take_a_group_a_warp_and_a_tile) {
  runtime<use_tiles> rt;
  std::vector<u32> numbers(108);
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto there = rt.make_buffer(numbers);
  for (const widths warps : {widths{2}, widths{1, 5}})
    expect_nothing_wrong(rt, use_tiles{warps, there.data()}, 100'000);
}

#ifdef WARPLOOM_TEST_CUCO

/// Counts distinct keys in a set that lies in the unit's memory.
struct use_set {
  using unit = u32;
  using extent = cuco::extent<u32, 256>;
  using probing = cuco::linear_probing<4, cuco::default_hash_function<int>>;
  using set = cuco::static_set<int, extent, cuda::thread_scope_block, cuda::std::equal_to<int>, probing>;
  using reference = set::ref_type<cuco::insert_tag, cuco::contains_tag>;
  using storage = reference::storage_ref_type;
  static constexpr auto slots = cuco::make_valid_extent<probing, cuco::storage<1>>(extent{});
  widths warps;
  findings* found;

  __host__ __device__ demand needs(unit id) const {
    return {.shared_bytes = bytes_for<int>(storage::extent_type{slots}.value()), .warps = warps.of(id)};
  }

  __device__ void operator()(group& g, unit id) const {
    constexpr auto own_slots = slots;
    reference keys{cuco::empty_key{-1}, {}, {}, {}, storage{own_slots, g.shared<int>(own_slots.value()).data()}};
    keys.initialize(g);
    const auto four = tile_of<4>(g);
    const u32 distinct = 1 + id % 100;
    u32 added = 0;
    for (u32 at = four.meta_group_rank(); at < 200; at += four.meta_group_size()) {
      added += keys.insert(four, static_cast<int>(id + at % distinct)) && four.thread_rank() == 0;
    }
    g.sync();
    const bool has_first = keys.contains(four, static_cast<int>(id));
    const bool has_next = keys.contains(four, static_cast<int>(id + distinct));
    found->note(g, g.reduce(added, cuda::std::plus<>{}) == distinct && has_first && !has_next);
  }
};

#endif

TEST_P(other_libraries, a_set_of_cucollections_works_in_a_units_memory) {
#ifdef WARPLOOM_TEST_CUCO
  runtime<use_set> rt;
  for (const widths warps : {widths{2}, widths{1, 5}}) expect_nothing_wrong(rt, use_set{warps}, 100'000);
#else
  GTEST_SKIP() << "cuCollections was not found: run ./dev setup, or set WARPLOOM_CUCO_DIR";
#endif
}

}  // namespace
}  // namespace warploom::test
