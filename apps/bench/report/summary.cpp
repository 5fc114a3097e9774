#include "bench/report/summary.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <ostream>
#include <sstream>

#include "bench/overheads/sizes.hpp"
#include "bench/report/table.hpp"

namespace warploom::bench {
namespace {

struct case_value {
  std::string name;
  double value;
};

class summary {
 public:
  explicit summary(std::span<const result> results) : results_(results) {}

  /// `group` is the first part of the cases' names.
  void packing(const std::string& group, std::optional<double> least_mean, std::optional<double> least_worst,
               std::optional<double> least_over_max_size) {
    std::vector<case_value> times, over_best, over_max_size, of_estimate;
    for (const result& each : results_) {
      if (!is_ours(each, group + "/")) continue;
      times.push_back({each.name, each.p50_us});
      if (const result* rival = best_rival(results_, each.name)) {
        over_best.push_back({each.name, rival->p50_us / each.p50_us});
      }
      if (const result* rival = find_result(results_, each.name, "max-size")) {
        over_max_size.push_back({each.name, rival->p50_us / each.p50_us});
      }
      if (const result* limit = find_result(results_, each.name, estimate_method)) {
        of_estimate.push_back({each.name, each.p50_us / limit->p50_us});
      }
    }
    geometric_mean({.measure = group + ": time", .unit = " us"}, times);
    geometric_mean({.measure = group + ": speed-up over the best rival", .at_least = least_mean}, over_best);
    if (!over_best.empty()) {
      add({.measure = group + ": the same at worst", .at_least = least_worst},
          std::ranges::min(over_best, {}, &case_value::value));
    }
    geometric_mean({.measure = group + ": speed-up over max-size", .at_least = least_over_max_size}, over_max_size);
    geometric_mean({.measure = group + ": time / estimate"}, of_estimate);
  }

  void one_shot_minus_replay() {
    std::vector<case_value> extra;
    for (const result& each : results_) {
      if (!is_ours(each, "one-shot/10k/")) continue;
      if (const result* replay = ours("replay" + each.name.substr(each.name.find('/')))) {
        extra.push_back({each.name, each.p50_us - replay->p50_us});
      }
    }
    if (extra.empty()) return;
    std::ranges::sort(extra, {}, &case_value::value);
    add({.measure = "one-shot minus replay, 10k: median", .unit = " us", .at_most = 25}, extra[extra.size() / 2]);
    add({.measure = "one-shot minus replay, 10k: at worst", .unit = " us", .at_most = 25}, extra.back());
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

  void growth(const std::string& from, const std::string& to, double at_most) {
    const result* const few = ours("scaling/" + from);
    const result* const many = ours("scaling/" + to);
    if (few == nullptr || many == nullptr) return;
    const std::string step = "scaling, " + from + " to " + to;
    findings.push_back({.measure = step + ": time", .value = many->p50_us / few->p50_us, .at_most = at_most});
    if (few->memory_bytes == 0) return;
    const double memory = static_cast<double>(many->memory_bytes) / static_cast<double>(few->memory_bytes);
    findings.push_back({.measure = step + ": memory", .value = memory, .at_most = at_most});
  }

  std::vector<finding> findings;

 private:
  static bool is_ours(const result& each, const std::string& prefix) {
    return each.verified && each.method == warploom_method && each.name.starts_with(prefix);
  }

  [[nodiscard]] const result* ours(const std::string& name) const {
    return find_result(results_, name, warploom_method);
  }

  void add(finding found, const case_value& source) {
    found.value = source.value;
    found.remark = source.name;
    findings.push_back(std::move(found));
  }

  void geometric_mean(finding found, const std::vector<case_value>& values) {
    if (values.empty()) return;
    double sum_of_logs = 0;
    for (const case_value& each : values) sum_of_logs += std::log(each.value);
    add(std::move(found), {"geometric mean of " + std::to_string(values.size()),
                           std::exp(sum_of_logs / static_cast<double>(values.size()))});
  }

  std::span<const result> results_;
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
  all.growth("100k", "1M", 11);
  all.growth("1M", "10M", 11);
  return std::move(all.findings);
}

void print_summary(std::span<const finding> findings, std::ostream& out) {
  if (findings.empty()) return;
  std::ostringstream text;
  text << '\n' << std::left << std::setw(50) << "summary" << std::right << std::setw(10) << "value" << "  target\n";
  for (const finding& each : findings) {
    std::ostringstream target;
    if (each.at_least) target << ">= " << *each.at_least;
    if (each.at_most) target << "<= " << *each.at_most;
    if (each.at_least || each.at_most) target << (each.meets_target() ? " met" : " MISSED");
    text << std::left << std::setw(50) << each.measure << std::right << std::setw(10) << figure(each.value) + each.unit
         << "  " << std::left << std::setw(each.remark.empty() ? 0 : 16) << target.str() << each.remark << '\n';
  }
  out << text.str();
}

}  // namespace warploom::bench
