// The host's pass over a batch's demands: each unit's need, and what they have in common.
#pragma once

#include <array>
#include <optional>
#include <span>

#include <warploom/device/sizing.hpp>

namespace warploom::detail {

/// On the host, nvcc turns a `__device__` function into a silent `exit(1)`, and no compile-time test can tell. So this
/// marks the calls to `needs`, for the exit handler to explain.
struct calling_needs {
  static inline thread_local bool active = false;

  calling_needs() { active = true; }
  ~calling_needs() { active = false; }
  calling_needs(const calling_needs&) = delete;
  calling_needs& operator=(const calling_needs&) = delete;
};

struct survey {
  need most{0, 0, 1};  ///< each field is the largest over the units
  bool bytes_differ = false;
  bool widths_differ = false;
  bool costs_differ = false;

  bool uniform() const { return !bytes_differ && !widths_differ && !costs_differ; }
  bool worth_sorting(const sizing& sizes) const {
    return costs_differ || widths_differ || (bytes_differ && !always_fits(sizes, most));
  }
};

/// A `need` with no more done to it than makes it fit: `auto_warps` and the limits are left for `settle_needs`.
struct rough_need {
  u32 bytes;
  u32 cost_and_warps;

  static rough_need of(const demand& asked) {
    const std::size_t bytes = asked.shared_bytes;
    const u32 warps = asked.warps;
    const u32 width = warps == auto_warps ? 0xffff : smaller(warps, 0xfffeU);
    return {bytes >> 31 != 0 ? impossible_bytes : static_cast<u32>(bytes), u32{cost_code(asked.cost)} | width << 16};
  }
  bool operator==(const rough_need&) const = default;
};

/// Adds a stretch of units to a survey that began with `first`, and writes their needs. `rough` is scratch afterwards.
void settle_needs(const sizing& sizes, u32 count, std::span<rough_need> rough, need first, survey& found, need* needs);

template <class DemandOf>
[[gnu::always_inline]] inline void list_demands(DemandOf demand_of, std::size_t first, std::span<rough_need> rough) {
  for (std::size_t at = 0; at < rough.size(); ++at) rough[at] = rough_need::of(demand_of(first + at));
}

#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
/// The same loop, which the compiler can usually vectorise with these instructions.
template <class DemandOf>
__attribute__((target("avx2"))) void list_demands_avx2(DemandOf demand_of, std::size_t first,
                                                       std::span<rough_need> rough) {
  list_demands(demand_of, first, rough);
}

bool has_avx2();
#endif

/// Writes the need of each unit, given `demand_of(index)`. It goes a stretch at a time, within the first-level cache,
/// and calls `also(first, count)` for each while its units are still there.
template <class DemandOf, class Also>
survey take_survey(const sizing& sizes, u32 count, DemandOf demand_of, need* needs, Also also) {
  const calling_needs mark;
  std::array<rough_need, 1024> buffer;
  survey found;
  const need first = count != 0 ? resolve(sizes, demand_of(0), count) : need{};
  for (std::size_t begin = 0; begin < count; begin += buffer.size()) {
    const std::span<rough_need> rough{buffer.data(), smaller(buffer.size(), count - begin)};
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
    has_avx2() ? list_demands_avx2(demand_of, begin, rough) : list_demands(demand_of, begin, rough);
#else
    list_demands(demand_of, begin, rough);
#endif
    settle_needs(sizes, count, rough, first, found, needs + begin);
    also(begin, rough.size());
  }
  return found;
}

/// Whether all units have the same demand. For a constant one the compiler drops the loop.
template <class DemandOf>
bool same_demands(u32 count, DemandOf demand_of) {
  const calling_needs mark;
  const rough_need first = count != 0 ? rough_need::of(demand_of(0)) : rough_need{};
  for (std::size_t index = 1; index < count; ++index) {
    if (rough_need::of(demand_of(index)) != first) return false;
  }
  return true;
}

/// Throws an error that names the unit and the limit, if its demand is beyond one. No `unit` means
/// `device_units::most`.
void check_demand(const sizing& sizes, std::size_t byte_limit, bool may_spill, std::optional<std::size_t> unit,
                  const demand& asked);

}  // namespace warploom::detail
