// What `threadIdx`, `blockDim` and `__syncthreads` come to, in a file that includes <warploom/block.cuh>. GPU only.
//
// They have no group at hand, so each warp leaves its place in shared memory. And one function may serve both a task
// and an ordinary kernel, so they must find out which is calling. To ask at run time would not do: the kernel would
// keep the unit's barrier, one that names a barrier by a register is charged all 16, and an H100's SM then holds four
// blocks.
#pragma once

#include <warploom/device/layout/grid.hpp>
#include <warploom/device/task/membership.cuh>
#include <warploom/device/task/traits.hpp>

namespace warploom::detail {

/// A warp's `membership`, in few enough bits to fit beside the arena.
struct block_place {
  u32 bits;

  __device__ __forceinline__ static block_place of(const membership& place) {
    return {place.warps << 10 | place.rank * warp_size | (place.warps != 1 ? place.barrier : 0)};
  }
  __device__ __forceinline__ u32 thread_rank() const { return (bits & 31 * warp_size) | threadIdx.x % warp_size; }
  __device__ __forceinline__ u32 threads() const { return (bits >> 10) * warp_size; }

  /// A `__syncthreads`. See `leave_block_code` for its vote.
  __device__ __forceinline__ void sync() const { has_split(true) ? meet_split(*this, true) : meet_whole(true, 0); }

  /// A `__syncthreads_count`.
  __device__ __forceinline__ int count(bool vote) const {
    const u32 yes =
        has_split(true) ? meet_split(*this, vote) : meet_whole(vote, __popc(__ballot_sync(all_lanes, vote)));
    sync();
    return static_cast<int>(yes);
  }

  /// For a thread that has returned. Returns whether any other has voted yes.
  __device__ __forceinline__ bool listen() const {
    return (has_split(false) ? meet_split(*this, false) : meet_whole(false, 0)) != 0;
  }

 private:
  /// Waits for the warp. Returns whether some of its lanes have returned, and some have not.
  __device__ __forceinline__ static bool has_split(bool live) {
    __syncwarp();
    return __builtin_expect(__uni_sync(all_lanes, live) == 0, false);
  }

  /// Returns how many threads vote yes. A unit of one warp has no barrier, and gets `of_warp`.
  __device__ __forceinline__ u32 meet_whole(bool vote, u32 of_warp) const {
    asm volatile(
        "{ .reg .pred yes, wide; setp.ne.u32 yes, %3, 0; setp.ne.u32 wide, %2, 32;"
        "  @wide bar.red.popc.u32 %0, %1, %2, yes; } // warploom"
        : "+r"(of_warp)
        : "r"(bits % barrier_count), "r"(threads()), "r"(u32{vote})
        : "memory");
    return of_warp;
  }

  /// The same for a warp that has split. Its lanes must reach the barrier at one place in the code, and this is it.
  __device__ __noinline__ static u32 meet_split(block_place place, bool vote) {
    return place.meet_whole(vote, __popc(__ballot_sync(all_lanes, vote)));
  }
};

/// Each warp writes its own place. All write the same to the rest.
struct block_code_state {
  u64 mark;  ///< `launch_mark()`
  mapped_word<u32>* fault;
  u16 places[most_warps];
};

// Another name for `block_memory`. The compiler takes it for another array, so a store to a slab makes it load nothing
// again.
extern __shared__ __align__(8) std::byte block_code_memory[];

__device__ __forceinline__ block_code_state& block_code() {
  return block_map::block_code::as<block_code_state>(block_code_memory);
}

__device__ __forceinline__ u16& own_place_bits() { return block_code().places[threadIdx.x / warp_size]; }
__device__ __forceinline__ block_place own_block_place() { return {own_place_bits()}; }

/// No other launch has it, so an ordinary kernel cannot find its own in what an earlier one has left in shared memory.
__device__ __forceinline__ u64 launch_mark() {
  u64 launch;
  asm("mov.u64 %0, %%gridid;" : "=l"(launch));
  return launch ^ 0x6d6f'6f6c'7072'6177;
}

/// Asks at run time. A worker's blocks are numbered along y, so few other kernels get past the first test.
__device__ __forceinline__ bool runs_in_worker() {
  if (__builtin_expect(gridDim.x != 1, true)) return false;
  u32 bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes >= arena_offset && block_code().mark == launch_mark();
}

/// Asks at compile time. The assembler can work out that this is false, and drops a unit's code from all other kernels.
/// The compiler cannot, and a worker tells it to assume the opposite: so it keeps only a unit's code in all that it
/// inlines there. One that saw through this would leave no worker at all, which `cuda_kernels` refuses.
__device__ __forceinline__ bool is_inlined_in_worker() { return __umulhi(warpSize, 77) == 7; }

/// Stops the kernel, after telling the host why.
[[noreturn]] __device__ __forceinline__ void stop_block_code(fault_kind kind) {
  block_code().fault->store(static_cast<u32>(kind));
  __threadfence_system();
  __trap();
  __builtin_unreachable();
}

// With -G nothing is inlined, and with -rdc a function may be another file's.
#if defined(WARPLOOM_BLOCK_CODE_IN_CALLS) || defined(__CUDACC_DEBUG__) || defined(__CUDACC_RDC__)
constexpr bool block_code_in_calls = true;
#else
constexpr bool block_code_in_calls = false;
#endif

/// Unless it is to ask at run time, it stops a worker that comes here through a call.
[[maybe_unused]] __device__ __forceinline__ static bool in_unit() {
  if (block_code_in_calls) return runs_in_worker();
  if (is_inlined_in_worker()) return true;
  if (runs_in_worker()) stop_block_code(fault_kind::not_inlined);
  return false;
}

/// By every thread of a kernel that runs these tasks, before their first unit.
template <class... Tasks>
WARPLOOM_FN void expect_block_code([[maybe_unused]] const grid& gpu) {
#ifdef __CUDA_ARCH__
  if constexpr ((runs_block_code<Tasks> || ...)) {
    if constexpr (!block_code_in_calls) __builtin_assume(is_inlined_in_worker());
    block_code().mark = launch_mark();
    block_code().fault = &gpu.host.report->fault.kind;
  }
#endif
}

/// Collective, by a warp, before the body.
WARPLOOM_FN void enter_block_code([[maybe_unused]] const membership& place) {
  WARPLOOM_EITHER(own_place_bits() = static_cast<u16>(block_place::of(place).bits), );
}

/// In place of `end_unit`. A block's barrier does not wait for threads that have returned, but a named one does. So
/// they go on meeting the others, until two meetings in a row have had no yes: the others' never do.
WARPLOOM_FN void leave_block_code([[maybe_unused]] const membership& place) {
#ifdef __CUDA_ARCH__
  for (u32 silent = 0; silent < 2;) silent = own_block_place().listen() ? 0 : silent + 1;
#else
  place.end_unit();
#endif
}

}  // namespace warploom::detail
