#include "ring/verdict.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace warploom::detail {
namespace {

std::string explain(const failure& failed) {
  switch (failed.code) {
    case failure::overran_slab: return text("unit ", failed.unit, " wrote outside its shared memory");
    case failure::left_unfinished:
      return text("unit ", failed.unit, " left a bulk copy in flight, or an mbarrier valid, in its shared memory");
    case failure::demand_too_large:
      return text("unit ", failed.unit,
                  ", or work that it spawned, needs more bytes, warps or children than the limit");
    case failure::spawn_capacity_exceeded:
      return text("unit ", failed.unit, " had no room to spawn; raise options::spawn_capacity");
    default: return text("unit ", failed.unit, " failed with code ", failed.code);
  }
}

u32 finished_units(const trouble_report& report, u32 sequence, u32 shift) {
  const u32 if_all_full = report.finished.load() << shift;
  const u64 last = report.last_bundle.load();
  const bool last_has_run = shift != 0 && if_all_full != 0 && last >> 32 == cancel_mark(sequence);
  return if_all_full - (last_has_run ? static_cast<u32>(last) : 0);
}

}  // namespace

verdict read_verdict(const grid& gpu, u32 sequence, u32 bound, u32 shift) {
  const trouble_report& report = gpu.host.troubles[sequence & gpu.slot_mask];
  verdict result{.finished = finished_units(report, sequence, shift), .cancelled = report.cancelled.load() != 0};
  const u32 failed = report.failures.load();
  if (failed == 0 && !result.cancelled) {
    result.excess_count = report.count.load();
    result.failures = {{bound, failure::count_too_large}};
  }
  if (failed == 0) return result;

  const u64 first = report.first_failure.load();
  const u64 end = smaller<u64>(report.failures_end.load(), first + failure_log_entries);
  for (u64 position = first; position < end; ++position) {
    const failure_entry& entry = gpu.pool.failure_log[position % failure_log_entries];
    const u64 unit = entry.unit.load();
    if (entry.batch.load() != (u64{gpu.id} << 32 | sequence)) continue;
    result.failures.push_back({static_cast<u32>(unit), static_cast<int>(unit >> 32)});
  }
  result.unlisted = failed - smaller<u64>(result.failures.size(), failed);
  std::ranges::stable_sort(result.failures, {}, &failure::unit);
  const auto repeats = std::ranges::unique(result.failures, {}, &failure::unit);
  result.failures.erase(repeats.begin(), repeats.end());
  return result;
}

void throw_verdict(const verdict& result, u32 units, bool spawns, bool has_edges) {
  std::string message;
  if (result.excess_count) {
    message = text("count_on_device was ", *result.excess_count, ", above its bound of ", units, ", so no unit ran");
    throw batch_error{message, result.failures, false};
  }
  if (result.cancelled) message = text("the batch was cancelled after ", result.finished, " of its ", units, " units");
  if (!result.failures.empty() || result.unlisted != 0) {
    // Descendants fail in the name of a submitted unit, so those that are not listed may all be of the same few.
    const u64 failed = spawns ? larger<u64>(result.failures.size(), 1) : result.failures.size() + result.unlisted;
    const bool exact = !spawns || result.unlisted == 0 || failed == units;
    message += text(result.cancelled ? "; " : "", exact ? "" : "at least ", failed, " of ", units, " units failed");
  }
  if (!result.failures.empty()) message += ": " + explain(result.failures.front());
  if (has_edges && !result.cancelled && result.finished != units) {
    message += text("; ", units - result.finished, " units that depend on a failed one did not run");
  }
  if (result.unlisted != 0) message += text("; ", result.unlisted, " failures did not fit the log and are not listed");
  throw batch_error{message, result.failures, result.cancelled};
}

std::optional<std::string> describe_fault(const fault_report& report) {
  switch (static_cast<fault_kind>(report.kind.load())) {
    case fault_kind::overrun:
      return text("unit ", report.unit, " took ", report.taken, " bytes of shared memory, but its needs() declared ",
                  report.declared);
    case fault_kind::misaligned:
      return text("unit ", report.unit, " took a type that is aligned to ", report.taken,
                  " bytes; give its task `static constexpr unsigned alignment = ", report.taken, "`");
    case fault_kind::not_inlined:
      return "block code ran in a function that was not inlined into its task; mark it __forceinline__, or define "
             "WARPLOOM_BLOCK_CODE_IN_CALLS";
    case fault_kind::block_index: return "a task read blockIdx, which is not its unit's; use the unit in its place";
    case fault_kind::divergence:
      return text("only some threads of unit ", report.unit, " reached a sync() or a warp collective");
    case fault_kind::not_portable: return "a task that is not portable was spawned on the CPU back end";
    case fault_kind::whole_warp:
      return text("unit ", report.unit, " called g.warp(), or took a tile wider than its task's threads; ",
                  "use the group's own collectives");
    case fault_kind::none: break;
  }
  return std::nullopt;
}

}  // namespace warploom::detail
