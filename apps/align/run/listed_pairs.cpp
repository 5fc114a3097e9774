#include "align/run/listed_pairs.hpp"

#include <warploom/partition.hpp>

#include <chrono>
#include <cstdio>
#include <iostream>

#include "align/engine/aligner.hpp"
#include "align/engine/oversized.hpp"
#include "align/rivals/compare.hpp"
#include "common/runtime_support.hpp"

namespace warploom::align {
namespace {

double milliseconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

std::vector<std::int64_t> align_some(const workload& work, std::span<const io::sequence_pair> pairs,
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
  app::wait_with_progress("aligning", {{whole, planned.whole.size()}});
  app::wait_with_progress("aligning long pairs", {{tiles, planned.cut.tiles.size()}});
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

  const std::vector<std::int64_t> my_scores = align_some(work, pairs, rules, settings, /*compare=*/false);
  std::vector<std::int64_t> scores(work.pairs.size());
  for (std::size_t i = 0; i < mine.size(); ++i) scores[mine[i]] = my_scores[i];
  sum_on_first_rank(scores);
  return scores;
}

}  // namespace

std::vector<std::int64_t> align_listed_pairs(const workload& work, const scoring& rules, const options& settings,
                                             const ranks& job, bool compare) {
  if (job.count > 1) return align_as_rank(work, rules, settings, job);
  return align_some(work, work.pairs, rules, settings, compare);
}

}  // namespace warploom::align
