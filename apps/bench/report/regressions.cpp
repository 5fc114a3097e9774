#include "bench/report/regressions.hpp"

#include <cmath>
#include <iomanip>
#include <ostream>
#include <sstream>
#include <stdexcept>

#include "bench/report/table.hpp"

namespace warploom::bench {

int report_regressions(const report& before, const report& after, double tolerance, std::ostream& out) {
  std::ostringstream text;
  if (before.gpu != after.gpu) text << "Note: the GPUs differ (" << before.gpu << ", " << after.gpu << ").\n";
  if (before.seed != after.seed) text << "Note: the seeds differ.\n";
  if (before.cost_hint != after.cost_hint) text << "Note: only one of the runs gave cost hints.\n";
  const auto start_row = [&](const std::string& name, const std::string& old_time, const std::string& new_time) {
    text << std::left << std::setw(39) << name << std::right << ' ' << std::setw(14) << old_time << ' ' << std::setw(14)
         << new_time;
  };
  start_row("Warploom's median, us", before.commit, after.commit);
  text << "  new / old\n";

  int regressions = 0;
  int timed = 0;
  double sum_of_logs = 0;
  for (const result& now : after.cases) {
    const result* const then = find_result(before.cases, now.name, warploom_method);
    if (now.method != warploom_method || then == nullptr) continue;
    start_row(now.name, figure(then->p50_us), now.verified ? figure(now.p50_us) : "FAILED");
    const double ratio = now.p50_us / then->p50_us;
    if (now.verified) {
      text << std::setw(11) << figure(ratio);
      sum_of_logs += std::log(ratio);
      ++timed;
    }
    if (!now.verified || ratio > 1 + tolerance) {
      text << "  REGRESSED";
      ++regressions;
    }
    text << '\n';
  }
  if (timed == 0 && regressions == 0) throw std::runtime_error("the two results have no Warploom case in common");
  if (timed != 0) {
    start_row("geometric mean", "", "");
    text << std::setw(11) << figure(std::exp(sum_of_logs / timed)) << '\n';
  }
  out << text.str();
  return regressions;
}

}  // namespace warploom::bench
