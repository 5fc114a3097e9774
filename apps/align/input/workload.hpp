#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "io/input/read_text.hpp"
#include "io/pair_list.hpp"
#include "io/sequences.hpp"

namespace warploom::align {

struct workload {
  std::vector<io::sequence> queries;
  std::vector<io::sequence> targets;
  std::vector<io::sequence_pair> pairs;  ///< the listed ones; all against all has no list

  [[nodiscard]] const io::sequence& query(io::sequence_pair pair) const { return queries[pair.query]; }
  [[nodiscard]] const io::sequence& target(io::sequence_pair pair) const { return targets[pair.target]; }
  [[nodiscard]] std::uint64_t cells(io::sequence_pair pair) const {
    return std::uint64_t{query(pair).letters.size()} * target(pair).letters.size();
  }

  /// How many pairs all against all has, and each of them, counted by query and then by target.
  [[nodiscard]] std::uint64_t all_pairs() const { return queries.size() * targets.size(); }
  [[nodiscard]] io::sequence_pair pair_at(std::uint64_t position) const {
    return {position / targets.size(), position % targets.size()};
  }
};

/// Gives the text at a path.
using text_reader = std::function<std::string(const std::string&)>;

/// The sequences, with no pairs.
workload read_records(const std::string& queries_path, const std::string& targets_path,
                      const text_reader& read = io::read_text);

/// Pairs the ids that `pairs_path` lists or, if it is empty, record i with record i.
workload read_workload(const std::string& queries_path, const std::string& targets_path, const std::string& pairs_path,
                       const text_reader& read = io::read_text);

/// Random proteins with lognormal lengths. Every fourth target is a mutated copy of its query.
workload generate_workload(std::size_t pairs, std::uint64_t seed);

}  // namespace warploom::align
