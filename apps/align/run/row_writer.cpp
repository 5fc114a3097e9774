#include "align/run/row_writer.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace warploom::align {
namespace {

constexpr std::size_t text_bytes = 1 << 16;
/// Two tabs, the longest score and a newline.
constexpr std::size_t most_bytes_beside_ids = 23;

/// The positions of each query's pairs. Queries are in the order of their first pair.
std::vector<std::vector<std::size_t>> group_by_query(const workload& work) {
  std::vector<std::vector<std::size_t>> groups;
  std::vector<std::optional<std::size_t>> group_of(work.queries.size());
  for (std::size_t i = 0; i < work.pairs.size(); ++i) {
    std::optional<std::size_t>& group = group_of[work.pairs[i].query];
    if (!group) {
      group = groups.size();
      groups.emplace_back();
    }
    groups[*group].push_back(i);
  }
  return groups;
}

}  // namespace

row_writer::row_writer(const workload& work, std::optional<std::size_t> top, std::ostream& out)
    : work_(work), best_(top), out_(out), text_(text_bytes) {}

void row_writer::write_listed(std::span<const std::int64_t> scores) {
  if (best_) {
    add_best_listed(scores, *best_);
  } else {
    for (std::size_t i = 0; i < scores.size(); ++i) add_row(work_.pairs[i], scores[i]);
  }
  flush();
}

void row_writer::write_chunk(std::uint64_t first, std::span<const std::int64_t> scores) {
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const io::sequence_pair pair = work_.pair_at(first + i);
    if (!best_) {
      add_row(pair, scores[i]);
      continue;
    }
    best_->offer(pair.target, scores[i]);
    const bool ends_query = pair.target + 1 == work_.targets.size();
    if (ends_query) add_rows(pair.query, *best_);
  }
  flush();
}

void row_writer::add_best_listed(std::span<const std::int64_t> scores, best_targets& best) {
  std::vector<std::size_t> last_query_of(work_.targets.size(), work_.queries.size());
  for (const std::vector<std::size_t>& group : group_by_query(work_)) {
    const std::size_t query = work_.pairs[group.front()].query;
    for (const std::size_t i : group) {
      const std::size_t target = work_.pairs[i].target;
      const bool is_repeat = std::exchange(last_query_of[target], query) == query;
      if (!is_repeat) best.offer(target, scores[i]);
    }
    add_rows(query, best);
  }
}

void row_writer::add_row(io::sequence_pair pair, std::int64_t score) {
  const std::string& query = work_.query(pair).id;
  const std::string& target = work_.target(pair).id;
  const std::size_t most_bytes = query.size() + target.size() + most_bytes_beside_ids;
  if (used_ + most_bytes > text_.size()) flush();
  if (most_bytes > text_.size()) text_.resize(most_bytes);

  char* next = std::ranges::copy(query, text_.data() + used_).out;
  *next++ = '\t';
  next = std::ranges::copy(target, next).out;
  *next++ = '\t';
  next = std::to_chars(next, text_.data() + text_.size(), score).ptr;
  *next++ = '\n';
  used_ = next - text_.data();
}

void row_writer::add_rows(std::size_t query, best_targets& best) {
  for (const best_targets::entry& each : best.take()) add_row({query, each.target}, each.score);
}

void row_writer::flush() {
  out_.write(text_.data(), static_cast<std::streamsize>(used_));
  used_ = 0;
}

}  // namespace warploom::align
