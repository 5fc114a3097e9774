#include <warploom/partition.hpp>

#include <chrono>
#include <cstdio>
#include <iostream>
#include <optional>

#include "align/engine/aligner.hpp"
#include "align/ranks/ranks.hpp"
#include "align/rivals/compare.hpp"
#include "align/run/reference.hpp"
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
  }
  return settings;
}

/// Names the pair by its ids, where the runtime could name only its position.
void refuse_oversized(std::span<const pair_unit> units, const runtime_info& info, const workload& work,
                      std::span<const io::sequence_pair> pairs) {
  const std::size_t limit = std::max<std::size_t>(info.max_shared_bytes, info.max_spill_bytes);
  for (const pair_unit& unit : units) {
    if (unit.shared_bytes <= limit) continue;
    throw std::runtime_error("aligning " + work.query(pairs[unit.index]).id + " with " +
                             work.target(pairs[unit.index]).id + " needs " + std::to_string(unit.shared_bytes) +
                             " bytes of working memory, and the limit is " + std::to_string(limit));
  }
}

double milliseconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

std::vector<std::int64_t> align_pairs(const workload& work, std::span<const io::sequence_pair> pairs,
                                      const scoring& rules, const options& settings, bool compare) {
  const encoded_input input = encode(work, pairs, rules);
  aligner engine(settings, input);
  app::announce_backend(engine.info());
  const alignment_plan planned = plan_alignment(input, engine.limits());
  refuse_oversized(planned.whole, engine.info(), work, pairs);

  auto start = std::chrono::steady_clock::now();
  const std::function<batch()> submit_tiles = engine.prepare(planned.cut);
  if (planned.cut.pairs != 0) {
    std::fprintf(stderr, "Made %zu long pairs a graph of %zu tiles in %.2f ms\n", planned.cut.pairs,
                 planned.cut.tiles.size(), milliseconds_since(start));
  }
  start = std::chrono::steady_clock::now();
  const batch whole = planned.whole.empty() ? batch{} : engine.submit(planned.whole);
  const batch tiles = submit_tiles();
  app::wait_with_progress(whole, "aligning", planned.whole.size());
  app::wait_with_progress(tiles, "aligning long pairs", planned.cut.tiles.size());
  const double taken = milliseconds_since(start);

  double cells = 0;
  for (const io::sequence_pair pair : pairs) cells += static_cast<double>(work.cells(pair));
  std::fprintf(stderr, "Aligned %zu pairs, %.0f cells, in %.2f ms\n", pairs.size(), cells, taken);

  std::vector<std::int64_t> scores = engine.scores();
  if (compare && !pairs.empty()) compare_with_rivals(engine, input, std::cerr);
  return scores;
}

/// Aligns this rank's share of the pairs. Rank 0 gets all the scores.
std::vector<std::int64_t> align_as_rank(const workload& work, const scoring& rules, const options& settings,
                                        const ranks& job) {
  const std::vector<std::size_t> mine =
      partition_by_cost(work.pairs, job.count, [&](io::sequence_pair pair) { return work.cells(pair); })[job.rank];
  std::vector<io::sequence_pair> pairs(mine.size());
  for (std::size_t i = 0; i < mine.size(); ++i) pairs[i] = work.pairs[mine[i]];

  const std::vector<std::int64_t> my_scores = align_pairs(work, pairs, rules, settings, /*compare=*/false);
  std::vector<std::int64_t> scores(work.pairs.size());
  for (std::size_t i = 0; i < mine.size(); ++i) scores[mine[i]] = my_scores[i];
  sum_on_first_rank(scores);
  return scores;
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

void run(const app::common_options& common, const settings& chosen, const ranks& job) {
  if (common.compare && job.count > 1) throw app::usage_error("--compare needs a single process");
  const options settings = runtime_options(app::choose_backend(common), job);
  const scoring rules = chosen.load_scoring();
  std::optional<app::output_file> output;
  if (job.rank == 0 && (!chosen.built_in() || !common.output.empty())) output.emplace(common.output);
  const workload work = chosen.load_workload();
  if (job.rank == 0) chosen.warn_of_nucleotides(work, rules);

  const std::vector<std::int64_t> scores = job.count > 1
                                               ? align_as_rank(work, rules, settings, job)
                                               : align_pairs(work, work.pairs, rules, settings, common.compare);
  if (job.rank == 0 && chosen.built_in()) check_against_reference(work, rules, scores);
  if (!output) return;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    output->stream() << work.query(work.pairs[i]).id << '\t' << work.target(work.pairs[i]).id << '\t' << scores[i]
                     << '\n';
  }
  output->commit();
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
