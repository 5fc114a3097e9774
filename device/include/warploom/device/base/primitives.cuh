// The thin layer under the worker. Each function is an instruction on the GPU, and a call to the fiber machine on the
// CPU.
#pragma once

#include <cstring>

#include <warploom/device/base/cpu_lane.hpp>
#include <warploom/device/base/word.hpp>

namespace warploom::detail {

// The compiler emits ld.shared only for addresses that it can trace back to this symbol: keep offsets, not pointers.
extern __shared__ __align__(128) std::byte block_memory[];

WARPLOOM_FN std::byte* shared_base() { return WARPLOOM_EITHER(block_memory, cpu::current.shared); }

WARPLOOM_FN u32 block_index() { return WARPLOOM_EITHER(blockIdx.y, cpu::current.block); }

// The comments in the assembly tell cmake/check_tasks.py which instructions are the worker's own.

/// Unlike the next two, it costs nothing unless it is used.
WARPLOOM_FN u32 thread_index() {
#ifdef __CUDA_ARCH__
  u32 thread;
  asm("mov.u32 %0, %%tid.x; // warploom" : "=r"(thread));
  return thread;
#else
  return cpu::current.warp * warp_size + cpu::current.lane;
#endif
}

// These two are volatile. Otherwise the compiler works out all that any role derives from them when the kernel starts,
// and holds it in some ten registers, which the body then lacks.

WARPLOOM_FN u32 lane_index() {
#ifdef __CUDA_ARCH__
  u32 lane;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
  __builtin_assume(lane < warp_size);
  return lane;
#else
  return cpu::current.lane;
#endif
}

WARPLOOM_FN u32 warp_index() {
#ifdef __CUDA_ARCH__
  u32 thread;
  asm volatile("mov.u32 %0, %%tid.x; // warploom" : "=r"(thread));
  __builtin_assume(thread < most_warps * warp_size);
  return thread / warp_size;
#else
  return cpu::current.warp;
#endif
}

WARPLOOM_FN u64 nanoseconds() {
#ifdef __CUDA_ARCH__
  u64 now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
#else
  return cpu::nanoseconds();
#endif
}

/// A pause in a spin loop.
WARPLOOM_FN void nap([[maybe_unused]] u32 length_ns) { WARPLOOM_EITHER(__nanosleep(length_ns), cpu::yield()); }

/// A turn of a spin loop that already waits on memory.
WARPLOOM_FN void keep_spinning() { WARPLOOM_EITHER(, cpu::yield()); }

[[noreturn]] WARPLOOM_FN void trap() {
  WARPLOOM_EITHER(__trap(), cpu::trap());
  __builtin_unreachable();
}

/// A task's `__syncwarp`: its lanes may come from different branches.
WARPLOOM_FN void sync_warp([[maybe_unused]] cpu::meeting kind) { WARPLOOM_EITHER(__syncwarp(), cpu::meet(kind, 0)); }

/// The worker's own, where all lanes are at one place in the code.
///
/// `__syncwarp` does not tell the assembler that, so it would guard each later collective with a branch and a slow
/// path. An `.aligned` instruction does. This one has no effect, and is dropped. With -G it would stay, and lanes need
/// not have met before it.
WARPLOOM_FN void converge_warp() {
#if defined(__CUDA_ARCH__) && !defined(__CUDACC_DEBUG__)
  asm volatile("{ .reg .b32 none; mov.b32 none, 0; movmatrix.sync.aligned.m8n8.trans.b16 none, none; }");
#endif
  sync_warp(cpu::meeting::sync);
}

/// Waits at a named barrier. Groups reach theirs independently, which needs the unaligned form.
WARPLOOM_FN void sync_group(u32 barrier, u32 warps, [[maybe_unused]] cpu::meeting kind) {
#if defined(__CUDA_ARCH__) && defined(__CUDACC_DEBUG__)
  // With -G the assembler lets the parts of a diverged warp arrive one by one, and each counts as the whole.
  asm volatile("bar.warp.sync 0xffffffff; barrier.sync %0, %1; // warploom" ::"r"(barrier), "r"(warps * warp_size)
               : "memory");
#elif defined(__CUDA_ARCH__)
  asm volatile("barrier.sync %0, %1; // warploom" ::"r"(barrier), "r"(warps * warp_size) : "memory");
#else
  cpu::barrier(kind, barrier, warps);
#endif
}

/// How many threads vote yes, at a named barrier that they all reach this way. GPU only.
__device__ __forceinline__ u32 count_votes(u32 barrier, u32 threads, bool vote) {
  u32 count;
#ifdef __CUDACC_DEBUG__
  __syncwarp();  // see `sync_group`
#endif
  asm volatile("{ .reg .pred yes; setp.ne.u32 yes, %3, 0; barrier.red.popc.u32 %0, %1, %2, yes; } // warploom"
               : "=r"(count)
               : "r"(barrier), "r"(threads), "r"(u32{vote})
               : "memory");
  return count;
}

/// Replaces each piece of a value, of any type that can be copied as bytes, with what `pass` makes of it.
template <class T, class Pass>
WARPLOOM_FN T pass_in_pieces(T value, Pass pass) {
  using piece = WARPLOOM_EITHER(u32, u64);
  piece pieces[divide_up(sizeof(T), sizeof(piece))] = {};
  std::memcpy(pieces, static_cast<const void*>(&value), sizeof(T));
  for (piece& part : pieces) part = pass(part);
  std::memcpy(static_cast<void*>(&value), pieces, sizeof(T));
  return value;
}

/// The `value` of lane `source`.
template <class T>
WARPLOOM_FN T shuffle(T value, u32 source) {
  return pass_in_pieces(value, [&](auto piece) {
    return WARPLOOM_EITHER(__shfl_sync(all_lanes, piece, static_cast<int>(source)),
                           cpu::meet(cpu::meeting::shuffle, piece)[source % warp_size]);
  });
}

/// Folds the lanes' values with `fold(so_far, value, lane)`. CPU only.
template <class Fold>
inline u32 fold_lanes(cpu::meeting kind, u32 value, u32 start, Fold fold) {
  const u64* values = cpu::meet(kind, value);
  for (u32 lane = 0; lane < warp_size; ++lane) start = fold(start, static_cast<u32>(values[lane]), lane);
  return start;
}

#define WARPLOOM_FOLD(kind, value, start, expression) \
  fold_lanes(cpu::meeting::kind, value, start, [&](u32 sum, u32 each, [[maybe_unused]] u32 lane) { return expression; })

WARPLOOM_FN u32 ballot(bool vote) {
  return WARPLOOM_EITHER(__ballot_sync(all_lanes, vote), WARPLOOM_FOLD(vote, vote, 0, sum | each << lane));
}

/// The lanes that hold the same `value` as this one.
WARPLOOM_FN u32 lanes_matching(u32 value) {
  return WARPLOOM_EITHER(__match_any_sync(all_lanes, value),
                         WARPLOOM_FOLD(match, value, 0, sum | u32{each == value} << lane));
}

WARPLOOM_FN u32 warp_sum(u32 value) {
  return WARPLOOM_EITHER(__reduce_add_sync(all_lanes, value), WARPLOOM_FOLD(reduce, value, 0, sum + each));
}

WARPLOOM_FN u32 warp_min(u32 value) {
  return WARPLOOM_EITHER(__reduce_min_sync(all_lanes, value), WARPLOOM_FOLD(reduce, value, ~0U, smaller(sum, each)));
}

WARPLOOM_FN u32 warp_or(u32 value) {
  return WARPLOOM_EITHER(__reduce_or_sync(all_lanes, value), WARPLOOM_FOLD(reduce, value, 0, sum | each));
}

#undef WARPLOOM_FOLD

WARPLOOM_FN bool any_lane(bool vote) { return ballot(vote) != 0; }

/// A value that all lanes have. Afterwards the assembler knows so: a branch on it keeps the warp converged, and it can
/// lie in one of the warp's uniform registers. Collective.
WARPLOOM_FN u32 uniform(u32 value) { return warp_or(value); }

WARPLOOM_FN u32 warp_max(u32 value) { return ~warp_min(~value); }

/// The sum over this lane and those below it. It is right in the first `lanes`.
WARPLOOM_FN u32 running_sum(u32 value, u32 lanes = warp_size) {
  for (u32 delta = 1; delta < lanes; delta *= 2) {
    const u32 below = shuffle(value, lane_index() - delta);
    if (lane_index() >= delta) value += below;
  }
  return value;
}

/// How many lanes of `mask` come before this one.
WARPLOOM_FN u32 rank_in(u32 mask) { return count_bits(mask & (bit(lane_index()) - 1)); }

/// The lowest `count` bits of `mask`. Collective.
WARPLOOM_FN u32 first_bits(u32 mask, u32 count) { return ballot(has_bit(mask, lane_index()) && rank_in(mask) < count); }

/// Runs `scalar` on lane 0, ordered with the other lanes on both sides, and gives every lane its result.
template <class Scalar>
WARPLOOM_FN auto on_first_lane(Scalar scalar) {
  using result = decltype(scalar());
  converge_warp();
  if constexpr (std::is_void_v<result>) {
    if (lane_index() == 0) scalar();
    converge_warp();
  } else {
    result value{};
    if (lane_index() == 0) value = scalar();
    WARPLOOM_EITHER(converge_warp(), );
    return shuffle(value, 0);
  }
}

}  // namespace warploom::detail
