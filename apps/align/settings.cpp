#include "align/settings.hpp"

#include <cstdlib>
#include <iostream>

#include "align/input/nucleotides.hpp"
#include "align/ranks/ranks.hpp"
#include "io/fields.hpp"

namespace warploom::align {

settings::settings(app::command_line& line) : line_(line) {
  constexpr int most = io::largest_score;
  line.option("QUERIES", queries_, "FASTA or FASTQ, plain or gzip; - is standard input (default: a built-in workload)");
  line.option("TARGETS", targets_, "The same; record i is aligned with query i");
  line.option("--pairs", pairs_, "Align the ids in the first two columns of this file instead");
  line.flag("--all", all_, "Align every query with every target instead");
  line.option("--top", top_, "Write only this many best targets a query, of all or of --pairs");
  line.option("--matrix", matrix_, "A scoring matrix in NCBI's format (default: BLOSUM62)");
  line.flag("--dna", dna_, "Score DNA or RNA: U is T, and N and the other codes match nothing");
  line.option("--match", match_, "The score of equal letters, instead of a matrix", 1, most);
  line.option("--mismatch", mismatch_, "The penalty for others; 3 and -3 mean the same", -most, most);
  line.option("--gap-open", gap_open_, "The cost of a gap's first letter", 0, most);
  line.option("--gap-extend", gap_extend_, "The cost of each further letter", 0, most);
  line.option("--count", count_, "Pairs in the built-in workload", 1, 10'000'000);
  line.option("--seed", seed_, "Seed of the built-in workload");
}

std::optional<std::size_t> settings::top() const {
  if (!line_.given("--top")) return std::nullopt;
  const auto count = io::parse_integer(top_);
  if (!count || *count < 1) {
    throw app::usage_error("--top needs a whole number of 1 or more, not " + io::quote(top_));
  }
  return *count;
}

scoring settings::load_scoring() const {
  if (gap_extend_ > gap_open_) {
    throw app::usage_error("--gap-extend must not exceed --gap-open, which includes the gap's first letter");
  }
  scoring rules{.gap_open = gap_open_, .gap_extend = gap_extend_};
  if (dna_) {
    if (line_.given("--matrix")) throw app::usage_error("--matrix cannot be combined with --dna");
    rules.matrix = nucleotide_matrix(match_, -std::abs(mismatch_));
  } else if (line_.given("--match") || line_.given("--mismatch")) {
    if (line_.given("--matrix")) throw app::usage_error("--matrix cannot be combined with --match or --mismatch");
    rules.matrix = match_matrix(match_, -std::abs(mismatch_));
  } else if (line_.given("--matrix")) {
    rules.matrix = io::parse_scoring_matrix(read_on_first_rank(matrix_), io::input_name(matrix_));
  }
  return rules;
}

workload settings::load_workload() const {
  if (built_in()) {
    line_.refuse({"--pairs", "--all", "--top", "--dna"}, "needs QUERIES and TARGETS");
    return generate_workload(count_, seed_);
  }
  if (!line_.given("TARGETS")) throw app::usage_error("TARGETS is missing");
  if (line_.given("--pairs") && pairs_.empty()) throw app::usage_error("--pairs needs a file name");
  if (line_.given("--count") || line_.given("--seed")) {
    throw app::usage_error("--count and --seed apply only to the built-in workload");
  }
  if (all_ && line_.given("--pairs")) {
    throw app::usage_error("--all and --pairs both choose the pairs; give one of them");
  }
  workload work = all_against_all() ? read_records(queries_, targets_, read_on_first_rank)
                                    : read_workload(queries_, targets_, pairs_, read_on_first_rank);
  if (dna_) {
    require_nucleotides(work.queries, io::input_name(queries_));
    require_nucleotides(work.targets, io::input_name(targets_));
  }
  return work;
}

void settings::warn_of_nucleotides(const workload& work, const scoring& rules) const {
  if (built_in() || is_for_nucleotides(rules.matrix)) return;
  const bool in_queries = looks_like_nucleotides(work.queries);
  if (!in_queries && !looks_like_nucleotides(work.targets)) return;

  const bool by_equality = line_.given("--match") || line_.given("--mismatch");
  const std::string effect = by_equality ? "N matches N, and U is not T" : "it is scored as protein";
  std::cerr << io::input_name(in_queries ? queries_ : targets_) +
                   ": warning: this looks like DNA or RNA, but without --dna " + effect + "\n";
}

}  // namespace warploom::align
