#include <algorithm>
#include <iostream>
#include <optional>
#include <stdexcept>

#include "bench/commit.hpp"
#include "bench/picture/drawing.hpp"
#include "bench/report/json.hpp"
#include "bench/report/regressions.hpp"
#include "bench/report/summary.hpp"
#include "bench/suites.hpp"
#include "common/command_line.hpp"
#include "common/cuda_resources.hpp"
#include "common/output_file.hpp"

namespace warploom::bench {
namespace {

struct suite {
  std::string_view name;
  void (*run)(session&);
};

constexpr suite all_suites[] = {
    {"overheads", run_overheads},
    {"scaling", run_scaling},
    {"ordinary", run_ordinary},
    {"held-out", run_held_out},
    {"alternating", run_alternating},
    {"widths", run_widths},
    {"collectives", run_collectives},
    {"graph", run_graph},
    {"graph-scaling", run_graph_scaling},
    {"spawning", run_spawning},
    {"search", run_search},
    {"flows", run_flows},
    {"handover", run_handover},
    {"priority", run_priority},
    {"service", run_service},
    // Last, so that the latencies are taken before dynamic parallelism is set up in the context.
    {"packing", run_packing},
};

std::string suite_names() {
  std::string names;
  for (const suite& each : all_suites) names.append(names.empty() ? "" : ", ").append(each.name);
  return names;
}

/// The suites with these names, or all of them if there are no names.
std::vector<suite> select_suites(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::count(all_suites, name, &suite::name) != 0) continue;
    throw app::usage_error("there is no suite named '" + name + "'; choose from " + suite_names());
  }
  std::vector<suite> selected;
  for (const suite& each : all_suites) {
    if (names.empty() || std::ranges::count(names, each.name) != 0) selected.push_back(each);
  }
  return selected;
}

std::string gpu_name() {
  cudaDeviceProp properties{};
  const cudaError_t status = cudaGetDeviceProperties(&properties, 0);
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("the benchmark needs a GPU, and none was found: ") +
                             cudaGetErrorString(status));
  }
  return properties.name;
}

void run_benchmark(const std::vector<suite>& suites, const settings& chosen, const std::string& json_path,
                   const std::string& picture_path) {
  std::optional<app::output_file> json;
  if (!json_path.empty()) json.emplace(json_path);
  std::optional<app::output_file> picture;
  if (!picture_path.empty()) picture.emplace(picture_path);
  std::ostream& out = json_path == "-" || picture_path == "-" ? std::cerr : std::cout;

  report results{.gpu = gpu_name(), .commit = commit, .seed = chosen.seed, .cost_hint = chosen.cost_hint};
  out << results.gpu << ", commit " << commit << ", seed " << chosen.seed
      << (chosen.cost_hint ? "\n" : ", no cost hints\n");

  session bench(chosen, out);
  for (const suite& each : suites) each.run(bench);
  results.cases = bench.results();
  if (results.cases.empty()) throw app::usage_error("--filter and --method select nothing");

  print_summary(summarise(results.cases), out);
  if (json) {
    write_json(results, json->stream());
    json->commit();
  }
  if (picture) {
    draw_picture(record_arenas(chosen.seed, chosen.cost_hint), results, picture->stream());
    picture->commit();
  }
  const auto failed = std::ranges::count(results.cases, false, &result::verified);
  if (failed != 0) throw std::runtime_error("results that failed or were wrong: " + std::to_string(failed));
}

void compare(const std::vector<std::string>& paths, double tolerance) {
  if (paths.size() != 2) throw app::usage_error("--compare needs two files, the old result and the new");
  const report before = read_json(paths[0]);
  const report after = read_json(paths[1]);
  const int regressions = report_regressions(before, after, tolerance, std::cout);
  if (regressions != 0) throw std::runtime_error("cases that regressed: " + std::to_string(regressions));
}

}  // namespace
}  // namespace warploom::bench

int main(int argc, char** argv) {
  using namespace warploom;
  bench::settings chosen;
  std::vector<std::string> suites;
  bool no_cost_hint = false;
  std::string json_path;
  std::string picture_path;
  std::vector<std::string> compared;
  double tolerance = 0.1;

  app::command_line line("warploom-bench", "Times Warploom and its rivals on the same work, and checks every output.");
  line.option("--suite", suites, "Run this suite only (repeatable): " + bench::suite_names());
  line.option("--filter", chosen.filters, "Run the cases whose names contain this, such as replay/ (repeatable)");
  line.option("--method", chosen.methods, "Run this column only, such as warploom (repeatable)");
  line.option("--seed", chosen.seed, "Seed of the generated workloads");
  line.flag("--no-cost-hint", no_cost_hint, "Hide the units' costs from Warploom and the rivals");
  line.option("--effort", chosen.effort, "Multiply the number of timed runs by this", 0.01, 1000);
  line.flag("--variants", chosen.show_variants, "Say which setting of each rival was fastest");
  line.option("--json", json_path, "Write the results to this file too");
  line.option("--picture", picture_path, "Draw an SM's shared memory and the packing results into this SVG file");
  line.option("--compare", compared, "Run nothing; fail if the second of two JSON results has regressed");
  line.option("--tolerance", tolerance, "The slowdown that --compare lets pass, as a fraction", 0, 100);
  return line.run(argc, argv, [&] {
    chosen.cost_hint = !no_cost_hint;
    if (compared.empty()) {
      bench::run_benchmark(bench::select_suites(suites), chosen, json_path, picture_path);
    } else {
      bench::compare(compared, tolerance);
    }
  });
}
