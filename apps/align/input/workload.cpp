#include "align/input/workload.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <random>

#include "io/fields.hpp"

namespace warploom::align {
namespace {

constexpr std::string_view amino_acids = "ACDEFGHIKLMNPQRSTVWY";

char random_residue(std::mt19937_64& random) { return amino_acids[random() % amino_acids.size()]; }

std::string random_protein(std::mt19937_64& random) {
  const double length = std::lognormal_distribution<>(std::log(200.0), 0.7)(random);
  std::string letters(static_cast<std::size_t>(std::clamp(length, 8.0, 5000.0)), ' ');
  std::generate(letters.begin(), letters.end(), [&] { return random_residue(random); });
  return letters;
}

std::string mutate(const std::string& original, std::mt19937_64& random) {
  std::string letters;
  for (const char letter : original) {
    const auto percentile = random() % 100;
    if (percentile < 3) continue;
    if (percentile < 6) letters += random_residue(random);
    letters += percentile < 30 ? random_residue(random) : letter;
  }
  return letters;
}

void say_how_it_was_read(const io::pair_list& list, const std::string& name) {
  const auto say = [&](const std::string& remark) { std::cerr << name + ": " + remark + "\n"; };
  const std::string columns = std::to_string(list.index_columns + 1) + " and " + std::to_string(list.index_columns + 2);
  if (!list.header.empty()) say("taking " + io::quote(list.header) + " for a header row");
  if (list.index_columns > 0) say("taking the ids from columns " + columns + ", after an index");
  if (list.is_ambiguous) {
    say("warning: aligning columns " + columns + ", but the next holds ids too; remove any index column");
  }
  if (list.pairs.empty()) say("there are no pairs to align");
}

}  // namespace

workload read_records(const std::string& queries_path, const std::string& targets_path, const text_reader& read) {
  const auto parse = [&](const std::string& path) { return io::parse_sequences(read(path), io::input_name(path)); };
  workload work{.queries = parse(queries_path)};
  work.targets = targets_path == queries_path ? work.queries : parse(targets_path);
  return work;
}

workload read_workload(const std::string& queries_path, const std::string& targets_path, const std::string& pairs_path,
                       const text_reader& read) {
  workload work = read_records(queries_path, targets_path, read);
  if (!pairs_path.empty()) {
    const std::string name = io::input_name(pairs_path);
    io::pair_list list = io::parse_pair_list(read(pairs_path), name, work.queries, work.targets);
    say_how_it_was_read(list, name);
    work.pairs = std::move(list.pairs);
    return work;
  }
  if (work.queries.size() != work.targets.size()) {
    const std::string queries_name = io::input_name(queries_path);
    const std::string targets_name = io::input_name(targets_path);
    throw io::input_error("unequal record counts: " + std::to_string(work.queries.size()) + " in " + queries_name +
                          " and " + std::to_string(work.targets.size()) + " in " + targets_name +
                          "; name the pairs with --pairs, or give --all");
  }
  for (std::size_t i = 0; i < work.queries.size(); ++i) work.pairs.push_back({i, i});
  return work;
}

workload generate_workload(std::size_t pairs, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  workload work;
  for (std::size_t i = 0; i < pairs; ++i) {
    work.queries.push_back({"query_" + std::to_string(i), random_protein(random)});
    work.targets.push_back({"target_" + std::to_string(i),
                            i % 4 == 0 ? mutate(work.queries.back().letters, random) : random_protein(random)});
    work.pairs.push_back({i, i});
  }
  return work;
}

}  // namespace warploom::align
