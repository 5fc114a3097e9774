// What the CPU back end offers to the code that runs on one of its lanes.
#pragma once

#include <warploom/device/base/config.hpp>

namespace warploom::detail::cpu {

/// The lanes of a warp must all reach the same kind of meeting, and the warps at a barrier likewise.
enum class meeting : u8 { sync, shuffle, vote, reduce, match, unit_end };

class multiprocessor;

struct lane_context {
  u32 lane;
  u32 warp;
  u32 block;
  std::byte* shared;
  multiprocessor* home;
};

/// The lane that this thread is running now. The inline code that reads it may be any shared library's copy.
WARPLOOM_EXPORTED inline thread_local lane_context current;

/// Waits for the whole warp, and returns what each lane brought. Valid until this lane's next meeting.
const u64* meet(meeting kind, u64 value);

/// The same for the `lanes` neighbours that run the narrow `unit`, in the order of their ranks.
const u64* meet_narrow(meeting kind, u64 value, u32 lanes, u32 unit);

/// Waits for `warps` whole warps at one of the block's barriers.
void barrier(meeting kind, u32 id, u32 warps);

/// Says whose unit this warp is about to run, for the report of a mismatched meeting.
void note_leader(u32 leader);

/// Lets other lanes run. Every spin loop calls it.
void yield();

/// Now and then holds this lane back while others run. Does nothing on a thread that runs no lane.
void preempt();

/// Stops the whole machine, as a trap stops a kernel.
[[noreturn]] void trap();

u64 nanoseconds();

// Tell AddressSanitizer which bytes belong to a unit. Without it they do nothing.
void allow_access(const void* first, std::size_t bytes);
void forbid_access(const void* first, std::size_t bytes);

}  // namespace warploom::detail::cpu
