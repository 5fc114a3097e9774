#include "bench/picture/timeline.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>
#include <map>
#include <stdexcept>

namespace warploom::bench {
namespace {

using units_by_sm = std::map<std::uint32_t, std::vector<placed_unit>>;

timeline typical_sm(const units_by_sm& all) {
  if (all.empty()) throw std::runtime_error("no unit was recorded for the picture");
  double first_us = std::numeric_limits<double>::infinity();
  double last_us = -first_us;
  std::vector<const std::vector<placed_unit>*> by_count;
  for (const auto& [sm, units] : all) {
    first_us = std::min(first_us, std::ranges::min(units, {}, &placed_unit::start_us).start_us);
    last_us = std::max(last_us, std::ranges::max(units, {}, &placed_unit::end_us).end_us);
    by_count.push_back(&units);
  }
  std::ranges::stable_sort(by_count, {}, [](const auto* units) { return units->size(); });

  timeline typical{*by_count[by_count.size() / 2], last_us - first_us};
  for (placed_unit& unit : typical.units) {
    unit.start_us -= first_us;
    unit.end_us -= first_us;
  }
  std::ranges::sort(typical.units, {}, &placed_unit::start_us);
  return typical;
}

}  // namespace

timeline timeline_of_trace(std::istream& trace) {
  const nlohmann::json document = nlohmann::json::parse(trace);
  std::map<std::uint64_t, units_by_sm> batches;
  for (const nlohmann::json& event : document.at("traceEvents")) {
    if (event.value("cat", "") != "unit") continue;
    const nlohmann::json& details = event.at("args");
    const double start_us = event.at("ts");
    batches[details.at("batch")][event.at("pid")].push_back({.start_us = start_us,
                                                             .end_us = start_us + event.at("dur").get<double>(),
                                                             .offset = details.at("slab_offset"),
                                                             .held_bytes = details.at("slab_bytes"),
                                                             .used_bytes = details.at("bytes")});
  }
  return typical_sm(batches.empty() ? units_by_sm{} : batches.rbegin()->second);
}

timeline timeline_of_launch(std::span<const table_unit> units, std::span<const stamp> stamps,
                            std::uint32_t block_bytes) {
  units_by_sm all;
  for (std::size_t i = 0; i < units.size(); ++i) {
    // The clock's full value would not fit a double.
    const auto us = [&](std::uint64_t ns) {
      return static_cast<double>(static_cast<std::int64_t>(ns - stamps[0].start_ns)) / 1e3;
    };
    all[stamps[i].sm].push_back({.start_us = us(stamps[i].start_ns),
                                 .end_us = us(stamps[i].end_ns),
                                 .held_bytes = block_bytes,
                                 .used_bytes = static_cast<std::uint32_t>(units[i].words * sizeof(std::uint32_t))});
  }

  timeline typical = typical_sm(all);
  std::vector<double> free_from_us;
  for (placed_unit& unit : typical.units) {
    const auto place = static_cast<std::uint32_t>(
        std::ranges::find_if(free_from_us, [&](double us) { return us <= unit.start_us; }) - free_from_us.begin());
    if (place == free_from_us.size()) free_from_us.emplace_back();
    free_from_us[place] = unit.end_us;
    unit.offset = place * block_bytes;
  }
  return typical;
}

}  // namespace warploom::bench
