// How a batch ended, and how to say so.
#pragma once

#include <string>
#include <vector>

#include <warploom/host/error.hpp>
#include <warploom/host/platform.hpp>

namespace warploom::detail {

/// The details of a batch in which a unit failed or was dropped.
struct verdict {
  std::vector<failure> failures;  ///< in submission order, one for each unit
  u64 unlisted = 0;               ///< failures that the log had no room for
  u32 finished = 0;
  bool cancelled = false;
  std::optional<u32> excess_count;  ///< what `count_on_device` showed, if that was above its bound
};

/// Reads a troubled batch's report, and its part of the failure log. `bound` is the count that it was made with,
/// and `shift` that of its bundles.
verdict read_verdict(const grid& gpu, u32 sequence, u32 bound, u32 shift);

[[noreturn]] void throw_verdict(const verdict& result, u32 units, bool spawns, bool has_edges = false);

/// What the kernel said as it stopped itself, if it did.
std::optional<std::string> describe_fault(const fault_report& report);

}  // namespace warploom::detail
