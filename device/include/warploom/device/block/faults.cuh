// How a unit fails, and how the kernel stops itself. All scalar.
#pragma once

#include <warploom/device/base/primitives.cuh>
#include <warploom/device/layout/block_map.hpp>
#include <warploom/device/layout/grid.hpp>

namespace warploom::detail {

/// The unit that a leader's group is running, or that did not fit its grant, and whether it has failed.
class unit_status {
 public:
  WARPLOOM_FN entry_header unit() const { return {unit_.load()}; }
  WARPLOOM_FN void set_unit(entry_header unit) { unit_.store(unit.bits); }

  WARPLOOM_FN void clear() { failure_.store(0); }

  /// Any thread of the unit may call this. The first code wins.
  WARPLOOM_FN void fail(int code) { failure_.compare_exchange(0, flagged(code)); }

  /// The same for the narrow unit that has these lanes. Returns whether this call was its first, and so is to be
  /// logged.
  WARPLOOM_FN bool fail_narrow(u32 lanes) { return (failure_.set_bits(u64{logged} | lanes) & lanes) == 0; }

  WARPLOOM_FN bool failed() const { return failure_.load() != 0; }
  WARPLOOM_FN bool failed_with(int code) const { return failure_.load() == flagged(code); }

  /// Forgets that a unit has failed and ended. Calls `log(code)`, unless it was a bundle, which has done so.
  template <class Log>
  WARPLOOM_FN void take_failure(Log log) {
    if (const u64 failure = failure_.exchange(0); (failure & logged) == 0) log(static_cast<int>(failure));
  }

 private:
  static constexpr u64 logged = u64{1} << 33;

  WARPLOOM_FN static u64 flagged(int code) { return u64{1} << 32 | static_cast<u32>(code); }

  block_word<u64> unit_;
  block_word<u64> failure_;
};

WARPLOOM_FN unit_status& status_of(u32 leader) { return warp_map::status::as<unit_status>(shared_base(), leader); }
WARPLOOM_FN unit_status& own_status() { return status_of(warp_index()); }

WARPLOOM_FN u32 unit_led_by(u32 leader) { return status_of(leader).unit().index(); }

/// Stops the kernel, after telling the host why. Any number of threads may call this at once.
[[noreturn]] WARPLOOM_FN void stop_with_fault(const grid& gpu, u32 unit, fault_kind kind, u64 taken = 0,
                                              u32 declared = 0) {
  constexpr u32 telling = 1;
  constexpr u32 told = 2;
  if (gpu.control->faulting.compare_exchange(0, telling) == 0) {
    fault_report& report = gpu.host.report->fault;
    report.unit = unit;
    report.declared = declared;
    report.taken = taken;
    release_fence<scope::system>();
    report.kind.store(static_cast<u32>(kind));  // publishes [fault]
    release_fence<scope::system>();
    gpu.control->faulting.store(told);  // publishes [fault told]
  }
  while (gpu.control->faulting.load() != told) nap(1000);
  trap();
}

}  // namespace warploom::detail
