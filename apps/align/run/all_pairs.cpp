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
  const std::string pairs = std::to_string(work.all_pairs());
  const double seconds = taken.count();
  std::fprintf(stderr, "Aligned %s pairs, %.0f cells, in %.2f ms: %.4g billion cells a second\n", pairs.c_str(), cells,
               seconds * 1e3, cells / seconds / 1e9);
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
    const std::uint64_t first = chunk->pairs.first;
    auto write = [rows, first, all = std::move(scores)] { rows->write_chunk(first, all); };
    writing = std::async(std::launch::async, std::move(write));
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
