#include "align/run/all_pairs.hpp"

#include <chrono>
#include <cstdio>
#include <future>
#include <optional>

#include "align/engine/chunk_pipeline.hpp"
#include "common/runtime_support.hpp"

namespace warploom::align {
namespace {

double letters_in(const std::vector<io::sequence>& records) {
  std::size_t letters = 0;
  for (const io::sequence& record : records) letters += record.letters.size();
  return static_cast<double>(letters);
}

void report_speed(const workload& work, std::chrono::duration<double> taken) {
  const double cells = letters_in(work.queries) * letters_in(work.targets);
  std::fprintf(stderr, "Aligned %s pairs, %.0f cells, in %.2f ms: %.4g billion cells a second\n",
               std::to_string(work.all_pairs()).c_str(), cells, taken.count() * 1e3, cells / taken.count() / 1e9);
}

/// Returns once the last row is written.
void run_chunks(chunk_pipeline& chunks, row_writer* rows, app::progress_bar* bar) {
  const auto show = [&](std::uint64_t pairs) {
    if (bar != nullptr) bar->update(pairs);
  };
  std::future<void> writing = std::async(std::launch::deferred, [] {});
  while (std::optional<scored_chunk> chunk = chunks.next(show)) {
    auto scores = interleave_on_first_rank(std::move(chunk->scores), chunk->pairs.size());
    if (rows == nullptr) continue;
    writing.get();
    writing = std::async(std::launch::async, [rows, first = chunk->pairs.first, all = std::move(scores)] {
      rows->write_chunk(first, all);
    });
  }
  writing.get();
}

}  // namespace

void align_all_pairs(const workload& work, const scoring& rules, const options& settings, const ranks& job,
                     row_writer* rows, bool show_progress) {
  chunk_pipeline chunks(work, rules, settings, job.rank, job.count);
  app::announce_backend(chunks.info());
  std::optional<app::progress_bar> bar;
  if (show_progress) bar.emplace("aligning", work.all_pairs());

  const auto start = std::chrono::steady_clock::now();
  run_chunks(chunks, rows, bar ? &*bar : nullptr);
  bar.reset();
  if (job.rank == 0) report_speed(work, std::chrono::steady_clock::now() - start);
}

}  // namespace warploom::align
