// Checked mode: poison in a unit's memory before it runs, and a look at that memory and its guards afterwards.
#pragma once

#include <warploom/device/block/faults.cuh>
#include <warploom/device/task/memory.cuh>

namespace warploom::detail {

/// A NaN as a float and as a double, and far out of range as an index.
inline constexpr u32 poison = 0x7ff5a5a5;

/// Fills `bytes` and both guards. Collective, by the leader.
WARPLOOM_FN void poison_memory(std::byte* memory, u32 bytes) {
  auto* words = reinterpret_cast<u32*>(memory - guard_bytes);
  const u32 count = divide_up(bytes + 2 * guard_bytes, 4U);
  WARPLOOM_EITHER(, cpu::allow_access(words, count * sizeof(u32)));
  WARPLOOM_KEEP_ROLLED
  for (u32 at = lane_index(); at < count; at += warp_size) words[at] = poison;
  on_first_lane([&] { WARPLOOM_EITHER(, cpu::forbid_access(words, count * sizeof(u32))); });
}

/// Fails the unit if it wrote to either guard. Collective, by the leader.
WARPLOOM_FN void check_guards(std::byte* memory, u32 bytes) {
  const std::byte* first = memory - guard_bytes;
  WARPLOOM_EITHER(, cpu::allow_access(first, bytes + 2 * guard_bytes));
  const auto damaged = [&](u32 at) { return first[at] != static_cast<std::byte>(poison >> at % 4 * 8); };
  WARPLOOM_KEEP_ROLLED
  for (u32 at = lane_index(); at < guard_bytes; at += warp_size) {
    if (damaged(at) || damaged(guard_bytes + bytes + at)) own_status().fail(overran_slab_code);
  }
  on_first_lane([&] { WARPLOOM_EITHER(, cpu::forbid_access(first, bytes + 2 * guard_bytes)); });
}

/// Fails the unit if its memory changes after its end: a bulk copy arrives, or a barrier that was still valid leaves
/// its cache. Only Hopper and later have either. Collective, by the leader.
WARPLOOM_FN void check_stillness([[maybe_unused]] reserved_memory memory) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  constexpr u32 patience_ns = 10'000;
  auto* words = reinterpret_cast<u64*>(shared_base() + memory.offset);
  const u32 count = memory.bytes / sizeof(u64);
  u64 change = 0;
  WARPLOOM_KEEP_ROLLED
  for (u32 at = lane_index(); at < count; at += warp_size) change += *static_cast<volatile u64*>(words + at);
  for (const u64 since = nanoseconds(); nanoseconds() - since < patience_ns;) nap(patience_ns / 4);
  WARPLOOM_KEEP_ROLLED
  for (u32 at = lane_index(); at < count; at += warp_size) {
    invalidate_barrier(words + at);
    change -= *static_cast<volatile u64*>(words + at);
  }
  if (change != 0) own_status().fail(left_unfinished_code);
  converge_warp();
#endif
}

WARPLOOM_FN void check_memory(reserved_memory memory) {
  check_guards(memory.at(0), memory.bytes);
  if (memory.spill == nullptr) check_stillness(memory);
}

/// Makes a `__syncthreads` an illegal instruction, where it would wait for warps that never come. It uses barrier 0,
/// and the GPU faults if warps disagree on how many a barrier is to wait for. Collective, by one warp.
WARPLOOM_FN void forbid_block_barrier() {
  WARPLOOM_EITHER(asm volatile("barrier.arrive 0, 64; // warploom" :: : "memory"), );
}

}  // namespace warploom::detail
