#include <unistd.h>

#include <iostream>
#include <optional>

#include "align/ranks/ranks.hpp"
#include "align/run/all_pairs.hpp"
#include "align/run/listed_pairs.hpp"
#include "align/run/reference.hpp"
#include "align/run/row_writer.hpp"
#include "align/settings.hpp"
#include "common/cuda_resources.hpp"
#include "common/output_file.hpp"
#include "common/runtime_support.hpp"

namespace warploom::align {
namespace {

/// Ranks on one machine take its GPUs in turn.
options runtime_options(backend chosen, const ranks& job) {
  options settings{.backend = chosen};
  if (chosen == backend::cuda && job.count > 1 && gpu_available()) {
    int devices = 0;
    WARPLOOM_APP_CUDA(cudaGetDeviceCount(&devices));
    settings.device = job.local_rank % devices;
    WARPLOOM_APP_CUDA(cudaSetDevice(settings.device));
  }
  return settings;
}

void check_against_reference(const workload& work, const scoring& rules, const std::vector<std::int64_t>& scores) {
  {
    app::progress_bar bar("checking", scores.size());
    for (std::size_t i = 0; i < scores.size(); bar.update(++i)) {
      const io::sequence& query = work.query(work.pairs[i]);
      const std::int64_t expected = reference_score(query.letters, work.target(work.pairs[i]).letters, rules);
      if (scores[i] == expected) continue;
      throw std::runtime_error(query.id + " scored " + std::to_string(scores[i]) + ", but the reference gives " +
                               std::to_string(expected));
    }
  }
  std::cerr << "All " << scores.size() << " scores match the plain reference\n";
}

/// A bar would be drawn among such rows.
bool rows_go_to_terminal(const std::string& output) {
  return (output.empty() || output == "-") && ::isatty(STDOUT_FILENO) != 0;
}

void run(const app::common_options& common, const settings& chosen, const ranks& job) {
  if (common.compare && job.count > 1) throw app::usage_error("--compare needs a single process");
  const std::optional<std::size_t> top = chosen.top();
  if (common.compare && chosen.all_against_all()) {
    throw app::usage_error("--compare times one batch, but all against all runs many; give --pairs");
  }
  const options settings = runtime_options(app::choose_backend(common), job);
  const scoring rules = chosen.load_scoring();
  std::optional<app::output_file> output;
  if (job.rank == 0 && (!chosen.built_in() || !common.output.empty())) output.emplace(common.output);
  const workload work = chosen.load_workload();
  if (job.rank == 0) chosen.warn_of_nucleotides(work, rules);
  std::optional<row_writer> rows;
  if (output) rows.emplace(work, top, output->stream());

  if (chosen.all_against_all()) {
    const bool show_progress = job.rank == 0 && !rows_go_to_terminal(common.output);
    align_all_pairs(work, rules, settings, job, rows ? &*rows : nullptr, show_progress);
  } else {
    const auto scores = align_listed_pairs(work, rules, settings, job, common.compare);
    if (job.rank == 0 && chosen.built_in()) check_against_reference(work, rules, scores);
    if (rows) rows->write_listed(scores);
  }
  if (output) output->commit();
}

}  // namespace
}  // namespace warploom::align

int main(int argc, char** argv) {
  using namespace warploom;
  app::common_options common;
  app::command_line line("warploom-align",
                         "Smith-Waterman scores with affine gaps. Writes query id, target id and score.", common);
  align::settings chosen(line);
  const int exit_code = line.run(argc, argv, [&] { align::run(common, chosen, align::join_job()); });
  align::leave_job(exit_code);
  return exit_code;
}
