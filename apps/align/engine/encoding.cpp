#include "align/engine/encoding.hpp"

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

}  // namespace

encoded_input encode(const workload& work, std::span<const io::sequence_pair> pairs, const scoring& rules) {
  if (pairs.size() > std::numeric_limits<std::uint32_t>::max()) throw std::runtime_error("more than 2^32 pairs");
  encoded_input input{.gap_open = rules.gap_open, .gap_extend = rules.gap_extend};
  input.letters.resize(padding_letters);
  alphabet letters(rules.matrix);

  const auto place = [&](const io::sequence& record, extent& placed) {
    if (placed.start != 0) return placed;
    const std::size_t start = input.letters.size();
    if (start + record.letters.size() > most_letters) {
      throw std::runtime_error("the sequences have more than 4,000,000,000 letters; align them in parts");
    }
    placed = {static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(record.letters.size())};
    input.letters.resize(start + placed.length + padding_letters);
    for (std::size_t i = 0; i < placed.length; ++i) input.letters[start + i] = letters.number_of(record.letters[i]);
    return placed;
  };
  std::vector<extent> queries(work.queries.size());
  std::vector<extent> targets(work.targets.size());
  for (const io::sequence_pair pair : pairs) {
    input.pairs.push_back(
        {place(work.query(pair), queries[pair.query]), place(work.target(pair), targets[pair.target])});
  }

  input.alphabet = letters.size();
  input.tables = letters.tables();
  return input;
}

}  // namespace warploom::align
