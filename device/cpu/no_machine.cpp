// Takes the place of the fiber machine in a build without Boost.Context. Portable tasks still refer to these functions,
// but no runtime can be made that would call them.
#include <cstdlib>

#include <warploom/device/base/cpu_lane.hpp>

namespace warploom::detail::cpu {

const u64* meet(meeting, u64) { std::abort(); }
const u64* meet_narrow(meeting, u64, u32, u32) { std::abort(); }
void barrier(meeting, u32, u32) { std::abort(); }
void note_leader(u32) { std::abort(); }
void yield() { std::abort(); }
void trap() { std::abort(); }
u64 nanoseconds() { std::abort(); }
void allow_access(const void*, std::size_t) { std::abort(); }
void forbid_access(const void*, std::size_t) { std::abort(); }

}  // namespace warploom::detail::cpu
