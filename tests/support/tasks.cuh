// The tasks that the runtime's tests share.
#pragma once

#include <random>

#include <warploom/warploom.cuh>

#include "support/fixture.hpp"

namespace warploom::test {

/// Fills the unit's memory, syncs `rounds` times, and counts the words that do not read back. Each thread checks what
/// another wrote, so an overlapping slab and a broken barrier both show.
__host__ __device__ inline u32 damaged_words(group& g, u32 bytes, u32 salt, u32 rounds) {
  const auto words = g.shared<u32>(bytes / 4);
  const auto count = static_cast<u32>(words.size());
  u32 damaged = 0;
  for (u32 round = 0; round <= rounds; ++round) {
    const u32 mark = (salt * 8 + round) * 2654435761U;
    for (u32 at = g.thread_rank(); at < count; at += g.num_threads()) words[at] = mark + at;
    g.sync();
    for (u32 at = g.thread_rank(); at < count; at += g.num_threads())
      damaged += words[count - 1 - at] != mark + count - 1 - at;
    if (round != rounds) g.sync();
  }
  return damaged;
}

struct probe_unit {
  u32 id;
  u32 bytes = 0;
  int warps = 1;
  u32 rounds = 0;
  u32 cost = 0;
  int fail_with = 0;
};

/// Adds 1 to `runs[id]`, and far more if anything is wrong with its memory or its group.
template <bool MaySpill>
struct basic_probe {
  using unit = probe_unit;
  static constexpr bool portable = true;
  static constexpr bool may_spill = MaySpill;
  u32* runs;
  u32* clock = nullptr;  ///< if given, units count themselves here, and note the count in `turns`
  u32* turns = nullptr;
  u32* widths = nullptr;

  __host__ __device__ demand needs(unit u) const { return {.shared_bytes = u.bytes, .warps = u.warps, .cost = u.cost}; }

  __host__ __device__ void operator()(group& g, unit u) const {
    if (clock != nullptr && g.thread_rank() == 0) turns[u.id] = atomic_add(clock, 1);
    const bool wrong_width = u.warps != auto_warps && g.num_warps() != static_cast<unsigned>(u.warps);
    if (damaged_words(g, u.bytes, u.id, u.rounds) != 0 || wrong_width) atomic_or(runs + u.id, 1U << 30);
    if (u.fail_with != 0) {
      if (g.thread_rank() == g.num_threads() - 1) g.fail(u.fail_with);
      g.sync();
      g.fail(u.fail_with + 1);
    }
    if (g.thread_rank() != g.num_threads() - 1) return;
    atomic_add(runs + u.id, 1);
    if (widths != nullptr) widths[u.id] = g.num_warps();
  }
};
using probe = basic_probe<false>;
using spilling_probe = basic_probe<true>;

/// As `probe`, for rows whose bytes lie in device memory, as the differences of `offsets`.
struct row_probe {
  using unit = u32;
  static constexpr bool portable = true;
  u32* runs;
  const u32* offsets;
  u32* spoiled = nullptr;  ///< if given, each unit zeroes it

  __host__ __device__ u32 bytes(unit row) const { return offsets[row + 1] - offsets[row]; }
  __host__ __device__ demand needs(unit row) const { return {.shared_bytes = bytes(row), .warps = auto_warps}; }

  __host__ __device__ void operator()(group& g, unit row) const {
    if (damaged_words(g, bytes(row), row, 0) != 0) atomic_or(runs + row, 1U << 30);
    if (g.thread_rank() != 0) return;
    atomic_add(runs + row, 1);
    if (spoiled != nullptr) atomic_min(spoiled, 0U);
  }
};

/// Adds 1 to `runs[index]`. Units below `held` first announce themselves, and wait for `gate` to open.
struct count {
  using unit = u32;
  static constexpr bool portable = true;
  u32* runs;
  u32 held = 0;
  u32 bytes_step = 0;
  detail::mapped_word<u32>* gate = nullptr;
  detail::mapped_word<u32>* started = nullptr;
  u32 pause_ns = 0;
  u32 warps = 1;

  __host__ __device__ demand needs(unit index) const {
    return {.shared_bytes = index % 64 * bytes_step, .warps = warps};
  }

  __host__ __device__ void operator()(group& g, unit index) const {
    if (started != nullptr && g.thread_rank() == 0) started->store(1);
    if (index < held || pause_ns != 0) {
      const u64 end = detail::nanoseconds() + (index < held ? 60'000'000'000 : pause_ns);
      while (
          g.warp().any(g.thread_rank() == 0 && detail::nanoseconds() < end && (index >= held || gate->load() == 0))) {
        detail::nap(2000);
      }
    }
    if (g.thread_rank() == 0) atomic_add(runs + index, 1);
  }
};

/// The same, while it holds `bytes` of the spill pool.
struct spilling_count : count {
  static constexpr bool may_spill = true;
  u32 bytes;

  __host__ __device__ demand needs(unit) const { return {.shared_bytes = bytes}; }
};

/// `to[i] = from[(i + 1) % size] + 1`, through read-only pointers.
struct shift {
  using unit = u32;
  static constexpr bool portable = true;
  const u32* __restrict__ from;
  u32* __restrict__ to;
  u32 size;

  __host__ __device__ demand needs(unit) const { return {}; }
  __host__ __device__ void operator()(group& g, unit row) const { apply(from, to, size, row * 32 + g.thread_rank()); }

  __host__ __device__ static void apply(const u32* __restrict__ in, u32* __restrict__ out, u32 length, u32 at) {
#ifdef __CUDA_ARCH__
    if (at < length) out[at] = __ldg(in + (at + 1) % length) + 1;
#else
    if (at < length) out[at] = in[(at + 1) % length] + 1;
#endif
  }
};

/// Each unit commits the offence that it names.
struct misbehave {
  enum class unit : unsigned char {
    nothing,
    take_too_much,
    write_after,
    write_before,
    read_poison,
    skip_sync,
    skip_wide_sync,
    trap,
    wild_write,
    exit_in_needs,
    exit_in_body
  };
  static constexpr bool portable = true;
  u32* out = nullptr;

  /// What nvcc makes of a `__device__` function on the host.
  __host__ __device__ static void device_only() {
#ifndef __CUDA_ARCH__
    std::exit(1);
#endif
  }

  __host__ __device__ demand needs(unit offence) const {
    if (offence == unit::exit_in_needs) device_only();
    return {.shared_bytes = 100, .warps = offence == unit::skip_wide_sync ? 3 : 1};
  }

  __host__ __device__ void operator()(group& g, unit offence) const {
    u32* words = g.shared<u32>(25).data();
    if (offence == unit::take_too_much) g.shared<double>(2)[0] = 1;
    if (offence == unit::write_after) words[25] = 0;
    if (offence == unit::write_before) *(words - 1) = 0;
    if (offence == unit::read_poison && g.thread_rank() == 0) *out = words[24];
    if (offence == unit::skip_sync && g.thread_rank() < 5) g.sync();
    if (offence == unit::skip_wide_sync && g.warp_rank() == 1) g.sync();
    if (offence == unit::exit_in_body) device_only();
    if (offence == unit::trap) detail::trap();
    if (offence == unit::wild_write) *out = 1;
  }
};

using plain_runtime = runtime<probe, spilling_probe, row_probe, count, spilling_count, shift, misbehave>;
plain_runtime make_plain_runtime(const options& settings, const detail::tuning& knobs = {});

/// Submits `count` for these indices. It is optimised, unlike the tests, for batches of many millions.
batch submit_counts(plain_runtime& rt, const buffer<u32>& runs, std::span<const u32> indices);

/// Bytes of which one unit fits the arena of any card, and two do not.
inline u32 most_of_the_arena(const detail::runtime_base& rt) {
  return static_cast<u32>(rt.info().max_shared_bytes * 2 / 3);
}

/// Bytes of which two units fit the arena of any card, and three do not.
inline u32 half_the_arena(const detail::runtime_base& rt) {
  return static_cast<u32>(rt.info().max_shared_bytes * 4 / 9);
}

struct owned_stream {
  explicit owned_stream(unsigned flags = cudaStreamNonBlocking) {
    EXPECT_EQ(cudaStreamCreateWithFlags(&handle, flags), cudaSuccess);
  }
  ~owned_stream() { EXPECT_EQ(cudaStreamDestroy(handle), cudaSuccess); }
  cudaStream_t get() const { return handle; }
  cudaStream_t handle = nullptr;
};

/// `size` units whose bytes are log-uniform up to `most_bytes`, a tenth of them zero.
inline std::vector<probe_unit> random_units(u32 size, u32 seed, std::size_t most_bytes, u32 most_warps = 1,
                                            u32 most_cost = 0) {
  std::mt19937 random{seed};
  std::uniform_real_distribution<double> fraction;
  const auto up_to = [&](double most) { return static_cast<u32>(std::pow(most + 1, fraction(random))); };
  std::vector<probe_unit> units(size);
  for (u32 id = 0; id < size; ++id) {
    units[id] = {.id = id,
                 .bytes = random() % 10 == 0 ? 0 : up_to(static_cast<double>(most_bytes)),
                 .warps = random() % 2 == 0 ? 1 : static_cast<int>(up_to(most_warps)),
                 .rounds = static_cast<u32>(random() % 3),
                 .cost = most_cost != 0 ? up_to(most_cost) : 0};
  }
  return units;
}

inline std::vector<probe_unit> with_auto_warps(std::vector<probe_unit> units) {
  for (probe_unit& each : units) each.warps = auto_warps;
  return units;
}

/// For a `row_probe` whose rows are as large as these units.
inline std::vector<u32> offsets_of(const std::vector<probe_unit>& units) {
  std::vector<u32> offsets{0};
  for (const probe_unit& each : units) offsets.push_back(offsets.back() + each.bytes);
  return offsets;
}

/// Like `Each(value)`, but names the first element that differs and not the whole array.
inline ::testing::AssertionResult all_equal(const buffer<u32>& values, u32 expected) {
  const std::vector<u32> host = values.to_host();
  for (std::size_t at = 0; at < host.size(); ++at) {
    if (host[at] != expected)
      return ::testing::AssertionFailure() << "element " << at << " of " << host.size() << " is " << host[at];
  }
  return ::testing::AssertionSuccess();
}

/// Submits the units, and checks that each ran once with its memory intact.
template <class Task = probe>
::testing::AssertionResult runs_once(plain_runtime& rt, const std::vector<probe_unit>& units) {
  const auto runs = rt.make_buffer<u32>(units.size());
  rt.submit(Task{runs.data()}, units).wait();
  return all_equal(runs, 1);
}

}  // namespace warploom::test
