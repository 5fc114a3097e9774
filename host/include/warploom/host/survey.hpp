// The host's pass over a batch's demands: each unit's need, and what they have in common.
#pragma once

#include <array>
#include <span>

#include <warploom/device/layout/bundle.hpp>
#include <warploom/device/policy/widths.hpp>
#include <warploom/host/simd.hpp>

namespace warploom::detail {

/// On the host, nvcc turns a `__device__` function into a silent `exit(1)`, and no compile-time test can tell. So this
/// marks the calls to `needs`, for the exit handler to explain.
struct calling_needs {
  WARPLOOM_EXPORTED static inline thread_local bool active = false;

  calling_needs() { active = true; }
  ~calling_needs() { active = false; }
  calling_needs(const calling_needs&) = delete;
  calling_needs& operator=(const calling_needs&) = delete;
};

/// Each field of `least` and `most` is the extreme over the units.
struct survey {
  need least{~0U, 0xffff, 0xffff};
  need most{0, 0, 1};

  u32 bytes_a_warp = 0;        ///< no unit has more
  bool chosen_widths = false;  ///< some unit asks for a width of its own, and for more than one warp
  bool odd_widths = false;     ///< some unit's is no power of two
  u64 warps = 0;               ///< of all units, but those in stretches without a chosen width

  bool bytes_differ() const { return least.bytes < most.bytes; }
  bool costs_differ() const { return least.cost < most.cost; }
  bool widths_differ() const { return least.warps < most.warps; }
  bool uniform() const { return !bytes_differ() && !widths_differ() && !costs_differ(); }

  /// Of a batch whose units all have this need.
  static survey of(need each) { return {each, each, divide_up<u32>(each.bytes, each.warps)}; }
};

/// A batch goes direct if each warp's part of the arena holds its share of any unit, and its widths are all equal or
/// automatic. A task that picks several widths itself does so because the wide units take long, and placement runs
/// those beside the rest. So it goes direct only if they are powers of two, and fill the grid at least twice.
/// Placement also gets a batch that memory bounds or that spawns, and has the full arena.
route choose_route(const geometry& limits, const survey& found, bool spawns);

/// A `need` with no more done to it than makes it fit: `auto_warps` and the limits are left for the `surveyor`.
struct rough_need {
  static constexpr u32 asks_for_auto = 0xffff;  ///< in place of a width

  u32 bytes;
  u32 cost_and_warps;

  static rough_need of(const demand& asked) {
    const std::size_t bytes = asked.shared_bytes;
    const u32 warps = asked.warps;
    const u32 width = warps == auto_warps ? asks_for_auto : smaller(warps, asks_for_auto - 1);
    return {bytes >> 31 != 0 ? impossible_bytes : static_cast<u32>(bytes), u32{cost_code(asked.cost)} | width << 16};
  }
  bool operator==(const rough_need&) const = default;
};

/// Narrow units that the host has measured. Their arrays lie in its memory.
struct listed_bundles {
  bundle_header header;
  u32 unit_size;
};

/// Units in host memory, and the way to their task's `needs`.
struct host_units {
  const void* data;  ///< null if each unit is its own index
  u32 count;
  bool spawns;
  void (*list)(const void* context, std::size_t first, std::span<rough_need> rough);
  /// Throws, naming the first unit whose demand is beyond a limit, if `most` is.
  void (*check)(const void* context, need most);
  const void* context;
  const listed_bundles* bundles = nullptr;  ///< if each of these units is a bundle
};

/// Goes through a batch a stretch at a time, within the first-level cache.
class surveyor {
 public:
  static constexpr u32 stretch = 256;

  surveyor(const geometry& sizes, const host_units& units) : surveyor{sizes, units, {sizes, larger(units.count, 1U)}} {}
  surveyor(const geometry& sizes, const host_units& units, automatic_widths widths)
      : sizes_{sizes}, units_{units}, automatic_{widths} {}

  /// The bytes of the needs of the stretch that starts at `first`. They last until the next call.
  std::span<const std::byte> measure(u32 first);

  /// After the last stretch. Throws if a unit is beyond a limit.
  survey finish() const;

 private:
  const geometry& sizes_;
  const host_units& units_;
  automatic_widths automatic_;
  survey found_;
  std::array<rough_need, stretch> buffer_;
};

/// Writes the need of each unit. Throws if one is beyond a limit.
survey take_survey(const geometry& sizes, const host_units& units, need* needs);
survey take_survey(const geometry& sizes, const host_units& units, automatic_widths widths, need* needs);

template <class DemandOf>
[[gnu::always_inline]] inline void list_each(DemandOf demand_of, std::size_t first, std::span<rough_need> rough) {
  for (std::size_t at = 0; at < rough.size(); ++at) rough[at] = rough_need::of(demand_of(first + at));
}

#ifdef WARPLOOM_X86
// The same loop, which the compiler can usually vectorise with these instructions.
template <class DemandOf>
WARPLOOM_AVX2 void list_each_avx2(DemandOf demand_of, std::size_t first, std::span<rough_need> rough) {
  list_each(demand_of, first, rough);
}

template <class DemandOf>
WARPLOOM_AVX512 void list_each_avx512(DemandOf demand_of, std::size_t first, std::span<rough_need> rough) {
  list_each(demand_of, first, rough);
}
#endif

/// Fills `rough` from `demand_of(first)` on.
template <class DemandOf>
void list_demands(DemandOf demand_of, std::size_t first, std::span<rough_need> rough) {
  const calling_needs mark;
#ifdef WARPLOOM_X86
  if (has_avx512()) return list_each_avx512(demand_of, first, rough);
  if (has_avx2()) return list_each_avx2(demand_of, first, rough);
#endif
  list_each(demand_of, first, rough);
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

/// Throws an error that names the unit and the limit, if its demand is beyond one.
void check_demand(const geometry& sizes, std::size_t byte_limit, u32 padding, bool may_spill, std::size_t unit,
                  const demand& asked);

/// The same for a narrow unit that `narrow_bytes` has refused.
[[noreturn]] void refuse_narrow_unit(const bundle_header& bundles, std::size_t unit, const demand& asked);

/// A bound on demands, with each field that no unit may have replaced by its limit.
demand within_limits(const geometry& sizes, std::size_t byte_limit, demand bound);

}  // namespace warploom::detail
