#include "align/engine/encoding.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "align/kernel/pair_unit.hpp"

namespace warploom::align {
namespace {

/// Leaves the kernel's 32-bit positions room to round up.
constexpr std::size_t most_letters = 4'000'000'000;

/// Gives each letter of the matrix a number when the input first uses it.
class alphabet {
 public:
  explicit alphabet(const io::scoring_matrix& matrix) : matrix_(matrix) {}

  std::uint8_t number_of(char letter) {
    std::uint8_t& number = numbers_[static_cast<unsigned char>(letter)];
    if (number == 0) {
      positions_.push_back(position_of(letter, matrix_));
      number = static_cast<std::uint8_t>(positions_.size());
    }
    return number;
  }

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(positions_.size()) + 1; }

  [[nodiscard]] std::vector<std::int32_t> tables() const {
    std::vector<std::int32_t> scores(std::size_t{2} * table_side * table_side);
    for (std::uint32_t query = 1; query < size(); ++query) {
      for (std::uint32_t target = 1; target < size(); ++target) {
        const int score = matrix_.at(positions_[query - 1], positions_[target - 1]);
        scores[target * table_side + query] = score;
        scores[(table_side + query) * table_side + target] = score;
      }
    }
    return scores;
  }

 private:
  const io::scoring_matrix& matrix_;
  std::array<std::uint8_t, 256> numbers_{};
  std::vector<std::size_t> positions_;  // in the matrix
};

/// Lays sequences end to end, with padding between them.
class encoder {
 public:
  explicit encoder(const scoring& rules) : rules_(rules), alphabet_(rules.matrix) {}

  /// Spares the copies, and their memory, that growing would take.
  void make_room_for(const workload& work) {
    std::size_t size = letters_.size();
    for (const auto* records : {&work.queries, &work.targets}) {
      for (const io::sequence& record : *records) size += record.letters.size() + padding_letters;
    }
    letters_.reserve(std::min(size, most_letters));
  }

  extent add(const io::sequence& record) {
    const std::size_t start = letters_.size();
    const std::size_t length = record.letters.size();
    if (start + length > most_letters) {
      throw std::runtime_error("the sequences have more than 4,000,000,000 letters; align them in parts");
    }
    letters_.resize(start + length + padding_letters);
    for (std::size_t i = 0; i < length; ++i) letters_[start + i] = alphabet_.number_of(record.letters[i]);
    return {static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(length)};
  }

  /// Call it last.
  encoded_input finish(std::vector<encoded_pair> pairs) {
    return {.letters = std::move(letters_),
            .tables = alphabet_.tables(),
            .pairs = std::move(pairs),
            .alphabet = alphabet_.size(),
            .gap_open = rules_.gap_open,
            .gap_extend = rules_.gap_extend};
  }

 private:
  const scoring& rules_;
  alphabet alphabet_;
  std::vector<std::uint8_t> letters_ = std::vector<std::uint8_t>(padding_letters);
};

}  // namespace

encoded_input encode(const workload& work, std::span<const io::sequence_pair> pairs, const scoring& rules) {
  if (pairs.size() > std::numeric_limits<std::uint32_t>::max()) throw std::runtime_error("more than 2^32 pairs");
  encoder letters(rules);
  const auto place = [&](const io::sequence& record, extent& placed) {
    if (placed.start == 0) placed = letters.add(record);
    return placed;
  };
  std::vector<extent> queries(work.queries.size());
  std::vector<extent> targets(work.targets.size());
  std::vector<encoded_pair> encoded;
  for (const io::sequence_pair pair : pairs) {
    const extent query = place(work.query(pair), queries[pair.query]);
    const extent target = place(work.target(pair), targets[pair.target]);
    encoded.push_back({query, target});
  }
  return letters.finish(std::move(encoded));
}

encoded_records encode_records(const workload& work, const scoring& rules) {
  encoder letters(rules);
  letters.make_room_for(work);
  const auto add_all = [&](const std::vector<io::sequence>& records) {
    std::vector<extent> places(records.size());
    for (std::size_t i = 0; i < records.size(); ++i) places[i] = letters.add(records[i]);
    return places;
  };
  encoded_records all{.queries = add_all(work.queries), .targets = add_all(work.targets)};
  all.input = letters.finish({});
  return all;
}

encoded_input encoded_records::select(std::span<const io::sequence_pair> pairs) const {
  encoded_input selected{
      .tables = input.tables, .alphabet = input.alphabet, .gap_open = input.gap_open, .gap_extend = input.gap_extend};
  selected.pairs.reserve(pairs.size());
  for (const io::sequence_pair pair : pairs) {
    selected.pairs.push_back({queries[pair.query], targets[pair.target]});
  }
  return selected;
}

}  // namespace warploom::align
