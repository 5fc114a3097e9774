#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "align/input/scoring.hpp"
#include "align/input/workload.hpp"

namespace warploom::align {

/// A sequence's place in `encoded_input::letters`.
struct extent {
  std::uint32_t start = 0;
  std::uint32_t length = 0;
};

struct encoded_pair {
  extent query;
  extent target;
};

/// Sequences and scores in the form that the kernel reads.
///
/// Letters are numbered in the order in which they turn up, so that a profile has no rows for letters that the input
/// lacks. Number 0 is the padding between sequences, and scores 0 against everything.
struct encoded_input {
  std::vector<std::uint8_t> letters;
  std::vector<std::int32_t> tables;  ///< as in `alignment_arguments`
  std::vector<encoded_pair> pairs;
  std::uint32_t alphabet = 0;
  int gap_open = 0;
  int gap_extend = 0;
};

/// Encodes `pairs`, which are all or some of those of `work`, and just the sequences that they use.
encoded_input encode(const workload& work, std::span<const io::sequence_pair> pairs, const scoring& rules);

/// Every sequence of a workload, for pairs that are chosen later.
struct encoded_records {
  encoded_input input;  ///< with no pairs
  std::vector<extent> queries;
  std::vector<extent> targets;

  /// Enough to plan `pairs`. It has no letters: its extents lie in those of `input`.
  [[nodiscard]] encoded_input select(std::span<const io::sequence_pair> pairs) const;
};

encoded_records encode_records(const workload& work, const scoring& rules);

}  // namespace warploom::align
