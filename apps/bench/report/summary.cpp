#include "bench/report/summary.hpp"

#include <iomanip>
#include <ostream>
#include <sstream>

#include "bench/overheads/sizes.hpp"
#include "bench/report/row_summary.hpp"
#include "bench/report/table.hpp"

namespace warploom::bench {
namespace {

class summary {
 public:
  explicit summary(std::span<const result> results) : results_(results), of_(results) {}

  /// `group` is the first part of the cases' names.
  void packing(const std::string& group, std::optional<double> least_mean, std::optional<double> least_worst,
               std::optional<double> least_over_max_size) {
    const selection cases{group + "/"};
    add({.measure = group + ": time", .unit = " us"}, geometric_mean(of_.times(cases)));
    const case_values over_best = of_.speed_ups(cases);
    add({.measure = group + ": speed-up over the best rival", .at_least = least_mean}, geometric_mean(over_best));
    add({.measure = group + ": the same at worst", .at_least = least_worst}, lowest(over_best));
    add({.measure = group + ": speed-up over max-size", .at_least = least_over_max_size},
        geometric_mean(of_.speed_ups(cases, "max-size")));
    add({.measure = group + ": time / estimate"}, geometric_mean(of_.time_ratios(cases, estimate_method)));
  }

  void one_shot_minus_replay() {
    const case_values extra = of_.times_minus_replay({"one-shot/10k/"});
    add({.measure = "one-shot minus replay, 10k: median", .unit = " us", .at_most = 25}, median(extra));
    add({.measure = "one-shot minus replay, 10k: at worst", .unit = " us", .at_most = 25}, highest(extra));
  }

  void slowest_width(double at_most) {
    const case_values ratios = of_.time_ratios({"widths/"});
    add({.measure = "widths: time / a launch, at worst", .at_most = at_most}, highest(ratios));
  }

  void collectives(double at_most) {
    const case_values ratios = of_.time_ratios({"collectives/"});
    add({.measure = "collectives: time / CUB's", .at_most = at_most}, geometric_mean(ratios));
    add({.measure = "collectives: the same at worst", .at_most = at_most}, highest(ratios));
  }

  void graphs() {
    const case_values over_levels = of_.speed_ups({"graph/"}, "levels");
    add({.measure = "graph: speed-up over a kernel a level", .at_least = 1.6}, geometric_mean(over_levels));
    add({.measure = "graph: the same at worst", .at_least = 1.25}, lowest(over_levels));
    add({.measure = "graph: speed-up over spinning", .at_least = 0.9},
        geometric_mean(of_.speed_ups({"graph/"}, "spinning")));
  }

  /// The time of one case over that of another.
  void case_ratio(const std::string& name, const std::string& base, double at_most) {
    const result* const own = ours(name);
    const result* const other = ours(base);
    if (own == nullptr || other == nullptr) return;
    findings.push_back({.measure = name + " / " + base, .value = own->p50_us / other->p50_us, .at_most = at_most});
  }

  void time_each(const std::string& name, const std::string& step, double steps, double at_most) {
    if (const result* own = ours(name)) {
      findings.push_back(
          {.measure = name + ": " + step, .value = own->p50_us / steps, .unit = " us", .at_most = at_most});
    }
  }

  void time_ratio(const std::string& name, const std::string& method, std::optional<double> at_most) {
    const result* const own = ours(name);
    const result* const other = find_result(results_, name, method);
    if (own == nullptr || other == nullptr) return;
    findings.push_back(
        {.measure = name + ": time / " + method, .value = own->p50_us / other->p50_us, .at_most = at_most});
  }

  void speed_up(const std::string& name, const std::string& method, double at_least) {
    const result* const own = ours(name);
    const result* const other = find_result(results_, name, method);
    if (own == nullptr || other == nullptr) return;
    findings.push_back(
        {.measure = name + ": speed-up over " + method, .value = other->p50_us / own->p50_us, .at_least = at_least});
  }

  void tail(const std::string& name, double at_most) {
    if (const result* own = ours(name)) {
      findings.push_back({.measure = name + ": p99 / median", .value = own->p99_us / own->p50_us, .at_most = at_most});
    }
  }

  void rate(const std::string& name, double units, double at_least) {
    if (const result* own = ours(name)) {
      findings.push_back(
          {.measure = name + ": rate", .value = units / own->p50_us, .unit = " M/s", .at_least = at_least});
    }
  }

  void growth(const std::string& family, const std::string& from, const std::string& to,
              std::optional<double> at_most) {
    const result* const few = ours(family + "/" + from);
    const result* const many = ours(family + "/" + to);
    if (few == nullptr || many == nullptr) return;
    const std::string step = family + ", " + from + " to " + to;
    findings.push_back({.measure = step + ": time", .value = many->p50_us / few->p50_us, .at_most = at_most});
    if (few->memory_bytes == 0) return;
    const double memory = static_cast<double>(many->memory_bytes) / static_cast<double>(few->memory_bytes);
    findings.push_back({.measure = step + ": memory", .value = memory, .at_most = at_most});
  }

  std::vector<finding> findings;

 private:
  [[nodiscard]] const result* ours(const std::string& name) const {
    return find_result(results_, name, warploom_method);
  }

  void add(const finding& measure, const case_values& values) { add_findings(measure, values, findings); }

  std::span<const result> results_;
  figures of_;
};

}  // namespace

std::vector<finding> summarise(std::span<const result> results) {
  summary all(results);
  all.packing("replay", 1.25, 0.97, 2.3);
  all.packing("one-shot", 1.25, 0.9, {});
  all.packing("replay-extra", {}, {}, {});
  all.packing("one-shot-extra", {}, {}, {});
  all.one_shot_minus_replay();
  all.time_ratio("round-trip/1/unordered", ping_pong_method, 1.6);
  all.time_ratio("round-trip/1/unordered", "launch-sync", 0.55);
  all.tail("round-trip/1/unordered", 2);
  all.time_ratio("round-trip/1/ordered", "launch-sync", 0.75);
  all.time_ratio("parked/1/unordered", "launch-sync", 1.3);
  all.time_ratio("parked/1/ordered", "launch-sync", 1.3);
  all.speed_up("overlap/100k", "launches", 10);
  all.speed_up("empty/10M", "launch-sync", 4);
  all.time_ratio("chain/1000", "launches", 0.7);
  all.time_ratio("chain/1000", "graph", {});
  all.rate("spawn-tree/10M", spawn_tree_units, 200);
  all.case_ratio("spawn-tree/2M/2", "spawn-tree/2M/1", 2);
  all.time_each("spawn-chain/100k/plain", "a link", 100'000, 10);
  all.time_each("spawn-chain/100k/continued", "a link", 100'000, 10);
  all.time_each("search/grid", "a level", search_levels, 8);
  all.graphs();
  all.slowest_width(2);
  all.collectives(1.2);
  all.growth("scaling", "100k", "1M", 11);
  all.growth("scaling", "1M", "10M", 11);
  all.growth("graph-plan", "1M", "10M", {});
  all.growth("graph-replay", "1M", "10M", {});
  summarise_rows(results, all.findings);
  return std::move(all.findings);
}

void print_summary(std::span<const finding> findings, std::ostream& out) {
  if (findings.empty()) return;
  std::ostringstream text;
  text << '\n' << std::left << std::setw(54) << "summary" << std::right << std::setw(10) << "value" << "  target\n";
  for (const finding& each : findings) {
    std::ostringstream target;
    if (each.at_least) target << ">= " << *each.at_least;
    if (each.at_most) target << "<= " << *each.at_most;
    if (each.at_least || each.at_most) target << (each.meets_target() ? " met" : " MISSED");
    text << std::left << std::setw(54) << each.measure << std::right << std::setw(10) << figure(each.value) + each.unit
         << "  " << std::left << std::setw(each.remark.empty() ? 0 : 15) << target.str()
         << (each.remark.empty() ? "" : " ") << each.remark << '\n';
  }
  out << text.str();
}

}  // namespace warploom::bench
