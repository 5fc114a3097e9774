#include "engine/trace.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <iomanip>
#include <system_error>
#include <unordered_map>

#include <warploom/host/error.hpp>

#include "support/text.hpp"

namespace warploom::detail {
namespace {

double nanoseconds_in(tracer::clock::duration length) {
  return std::chrono::duration<double, std::nano>{length}.count();
}

}  // namespace

std::unique_ptr<tracer> tracer::from_environment() {
  const char* name = std::getenv("WARPLOOM_TRACE");
  if (name == nullptr || *name == '\0') return nullptr;
  // A second runtime that is given the same name must not overwrite the first one's trace.
  static std::mutex mutex;
  static auto& uses = *new std::unordered_map<std::string, unsigned>;
  const std::scoped_lock lock{mutex};
  std::filesystem::path path{name};
  if (const unsigned use = ++uses[name]; use > 1) path.replace_extension(text(use, path.extension().string()));
  return std::make_unique<tracer>(path.string());
}

tracer::tracer(const std::string& path) : path_{path}, file_{path} {
  if (!file_) throw error{text("WARPLOOM_TRACE: cannot write ", path, ": ", std::generic_category().message(errno))};
}

void tracer::record(const host_event& event) {
  const std::scoped_lock lock{mutex_};
  if (events_.size() < capacity) events_.push_back(event);
}

void tracer::span(const char* name, clock::time_point start) { record({name, start, clock::now(), std::nullopt}); }
void tracer::doorbell(u32 sequence, clock::time_point when) { record({"doorbell", when, when, sequence}); }

/// The two clocks are not related. Shift the device's as little as keeps every unit after its batch's doorbell.
double tracer::device_to_host_ns(const std::vector<trace_event>& units, u64 device_origin) const {
  std::unordered_map<u32, double> rung;
  for (const host_event& event : events_) {
    if (event.sequence) rung[*event.sequence] = nanoseconds_in(event.start - origin_);
  }
  double shift = 0;
  for (const trace_event& unit : units) {
    const auto bell = rung.find(unit.sequence);
    if (unit.resident && bell != rung.end())
      shift = std::max(shift, bell->second - static_cast<double>(unit.started - device_origin));
  }
  return shift;
}

void tracer::write(platform& device, const grid& gpu) {
  const std::scoped_lock lock{mutex_};
  u64 recorded = 0;
  device.copy(&recorded, &gpu.pool.counters->trace_events, sizeof recorded);
  std::vector<trace_event> units(smaller<u64>(recorded, capacity));
  if (!units.empty()) device.copy(units.data(), gpu.pool.trace, units.size() * sizeof(trace_event));
  std::ranges::sort(units, {}, &trace_event::started);
  const u64 device_origin = units.empty() ? 0 : units.front().started;
  const double shift = device_to_host_ns(units, device_origin);

  // The host is process 0, and block b is process b + 1, with a thread for each warp that leads units. Times are in
  // microseconds.
  file_.imbue(std::locale::classic());
  file_ << std::fixed << std::setprecision(3) << R"({"displayTimeUnit":"ns","otherData":{"arena_bytes":)"
        << gpu.sizes.arena_pages * page_bytes << R"(,"units_left_out":)" << recorded - units.size()
        << R"(},"traceEvents":[)" << '\n'
        << R"({"ph":"M","name":"process_name","pid":0,"args":{"name":"host"}})";
  u32 blocks = gpu.sizes.blocks;
  for (const trace_event& unit : units) blocks = larger(blocks, unit.block + 1U);  // a dense launch has twice as many
  for (u32 block = 0; block < blocks; ++block) {
    file_ << ",\n"
          << R"({"ph":"M","name":"process_name","pid":)" << block + 1 << R"(,"args":{"name":"SM )" << block << R"("}})";
  }
  for (const host_event& event : events_) {
    file_ << ",\n"
          << R"({"ph":"X","pid":0,"tid":0,"cat":"host","name":")" << event.name << R"(","ts":)"
          << nanoseconds_in(event.start - origin_) / 1000 << R"(,"dur":)"
          << nanoseconds_in(event.end - event.start) / 1000;
    if (event.sequence) file_ << R"(,"args":{"batch":)" << *event.sequence << '}';
    file_ << '}';
  }
  for (const trace_event& unit : units) {
    file_ << ",\n"
          << R"({"ph":"X","cat":"unit","pid":)" << unit.block + 1 << R"(,"tid":)" << u32{unit.leader}
          << R"(,"name":"task )" << u32{unit.type} << R"(","ts":)"
          << (static_cast<double>(unit.started - device_origin) + shift) / 1000 << R"(,"dur":)"
          << unit.nanoseconds / 1000.0 << R"(,"args":{"batch":)" << unit.sequence << R"(,"unit":)" << unit.unit
          << R"(,"warps":)" << u32{unit.warps} << R"(,"bytes":)" << unit.bytes << R"(,"slab_offset":)"
          << unit.first_page * page_bytes << R"(,"slab_bytes":)" << unit.pages * page_bytes << "}}";
  }
  file_ << "\n]}\n";
  file_.close();
  if (!file_) throw error{text("WARPLOOM_TRACE: could not write all of ", path_)};
}

}  // namespace warploom::detail
