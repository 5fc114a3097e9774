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
  std::vector<io::sequence_pair> pairs;

  [[nodiscard]] const io::sequence& query(io::sequence_pair pair) const { return queries[pair.query]; }
  [[nodiscard]] const io::sequence& target(io::sequence_pair pair) const { return targets[pair.target]; }
  [[nodiscard]] std::uint64_t cells(io::sequence_pair pair) const {
    return std::uint64_t{query(pair).letters.size()} * target(pair).letters.size();
  }
};

/// Pairs the ids that `pairs_path` lists or, if it is empty, record i with record i. `read` gives a path's text.
workload read_workload(const std::string& queries_path, const std::string& targets_path, const std::string& pairs_path,
                       const std::function<std::string(const std::string&)>& read = io::read_text);

/// Random proteins with lognormal lengths. Every fourth target is a mutated copy of its query.
workload generate_workload(std::size_t pairs, std::uint64_t seed);

}  // namespace warploom::align
