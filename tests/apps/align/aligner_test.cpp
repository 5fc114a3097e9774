#include "align/engine/aligner.hpp"

#include <gmock/gmock.h>

#include <random>

#include "align/run/reference.hpp"
#include "io/fields.hpp"
#include "io/input/read_text.hpp"
#include "support/fixture.hpp"
#include "support/test_files.hpp"

namespace warploom::align {
namespace {

class aligner_test : public test::backend_test {
 protected:
  static std::vector<std::int64_t> align(const workload& work, const scoring& rules) {
    const encoded_input input = encode(work, work.pairs, rules);
    aligner engine({.backend = GetParam()}, input);
    const alignment_plan planned = plan_alignment(input, engine.limits());
    engine.submit(planned.whole).wait();
    engine.prepare(planned.cut)().wait();
    return engine.scores();
  }

  static std::vector<std::int64_t> reference(const workload& work, const scoring& rules) {
    std::vector<std::int64_t> scores(work.pairs.size());
    std::ranges::transform(work.pairs, scores.begin(), [&](io::sequence_pair pair) {
      return reference_score(work.query(pair).letters, work.target(pair).letters, rules);
    });
    return scores;
  }

  void expect_right_at_widths(const scoring& rules, std::initializer_list<unsigned> widths) const {
    const std::vector<std::int64_t> expected = reference(pairs_, rules);
    const encoded_input input = encode(pairs_, pairs_.pairs, rules);
    for (const unsigned warps : widths) {
      aligner engine({.backend = GetParam()}, input);
      engine.submit(plan_units_of_width(input, engine.limits(), warps)).wait();
      EXPECT_EQ(engine.scores(), expected) << warps << " warps";
    }
  }

  /// A second run must not be misled by what the first has left.
  void expect_right_in_tiles(const scoring& rules, std::initializer_list<unsigned> tile_steps) const {
    const std::vector<std::int64_t> expected = reference(pairs_, rules);
    const encoded_input input = encode(pairs_, pairs_.pairs, rules);
    for (const unsigned steps : tile_steps) {
      aligner engine({.backend = GetParam()}, input);
      const auto submit = engine.prepare(cut_pairs(input, plan_units_of_width(input, engine.limits(), 1), steps));
      submit();
      submit().wait();
      EXPECT_EQ(engine.scores(), expected) << steps << " steps";
    }
  }

  /// The target copies pieces of the query, so the best path crosses many strips, with long gaps both ways.
  void add_related_pair(std::size_t query_length, std::size_t target_length, std::string_view alphabet) {
    const auto letter = [&] { return alphabet[random_() % alphabet.size()]; };
    std::string query(query_length, ' ');
    std::ranges::generate(query, letter);
    std::string target;
    for (std::size_t from = 0; target.size() < target_length; from += 60 + random_() % 2 * (random_() % 40)) {
      if (from < query.size()) target += query.substr(from, 60);
      for (auto inserted = random_() % 2 * (random_() % 40); inserted > 0; --inserted) target += letter();
    }
    target.resize(target_length);
    pairs_.pairs.push_back({pairs_.queries.size(), pairs_.targets.size()});
    pairs_.queries.push_back({"query", query});
    pairs_.targets.push_back({"target", target});
  }

  std::mt19937 random_{1};
  workload pairs_;
};

constexpr std::string_view every_letter = "ABCDEFGHIJKLMNOPQRSTUVWXYZ*";

TEST_P(aligner_test, every_strip_height_and_edge_matches_the_reference) {
  for (const std::size_t rows : {0, 1, 63, 64, 65, 190, 256, 257, 383, 440, 512, 513, 1100}) {
    for (const std::size_t columns : {0, 1, 31, 32, 33, 97}) add_related_pair(rows, columns, every_letter);
    add_related_pair(rows, rows, every_letter);
  }
  expect_right_at_widths({}, {1, 2, 3});
}

TEST_P(aligner_test, warps_that_sweep_several_strips_match_the_reference) {
  add_related_pair(2500, 2300, "ACGT");
  add_related_pair(9000, 90, "ACGT");
  add_related_pair(150, 3000, "ACGT");
  expect_right_at_widths({.matrix = match_matrix(2, -3), .gap_open = 5, .gap_extend = 1}, {1, 2, 5, widest_group});
}

TEST_P(aligner_test, any_matrix_and_gap_costs_match_the_reference) {
  for (int i = 0; i < 6; ++i) add_related_pair(random_() % 700, random_() % 700, every_letter);
  // The first two fill a byte to its limit. The others need large cells.
  for (const auto [largest, open, extend] : {std::array{127, 127, 127}, {127, 0, 0}, {128, 40, 3}, {900, 5000, 1}}) {
    scoring lopsided{.matrix = match_matrix(0, 0), .gap_open = open, .gap_extend = extend};
    for (int& score : lopsided.matrix.scores) {
      score = std::clamp(std::uniform_int_distribution(-2 * largest, largest + 9)(random_), -largest, largest);
    }
    expect_right_at_widths(lopsided, {1, 4});
  }
}

TEST_P(aligner_test, a_wavefront_of_tiles_matches_the_reference) {
  for (const auto [query, target] : {std::array{1, 1}, {256, 1}, {257, 96}, {2500, 31}, {130, 2400}, {1500, 1300}}) {
    add_related_pair(query, target, every_letter);
  }
  expect_right_in_tiles({}, {32, 128, 2048});
  scoring lopsided{.matrix = match_matrix(900, -700), .gap_open = 2000, .gap_extend = 1};
  lopsided.matrix.scores[1] = 500;
  expect_right_in_tiles(lopsided, {64});
}

TEST_P(aligner_test, only_a_pair_that_would_outlast_the_rest_is_cut) {
  for (const std::size_t length : {100, 45'000, 2000, 0}) add_related_pair(length, length, "ACGT");
  const scoring dna{.matrix = match_matrix(2, -3)};
  const encoded_input input = encode(pairs_, pairs_.pairs, dna);
  const alignment_plan planned = plan_alignment(input, {2048, widest_group, 220'000});
  EXPECT_EQ(planned.whole.size(), 3);
  EXPECT_THAT(planned.cut.tiles, testing::Each(testing::Field(&tile_unit::index, 1)));
  if (!on_gpu()) return;
  aligner engine({.backend = GetParam()}, input);
  engine.submit(plan_units(input, engine.limits())).wait();
  EXPECT_EQ(align(pairs_, dna), engine.scores());
}

TEST_P(aligner_test, plans_in_flight_keep_their_scores_apart_and_inherit_none) {
  add_related_pair(900, 900, every_letter);
  add_related_pair(300, 300, every_letter);
  const std::vector<std::int64_t> expected = reference(pairs_, {});
  ASSERT_GT(expected[0], expected[1]);
  const encoded_records records = encode_records(pairs_, {});
  aligner engine({.backend = GetParam()}, records.input);
  const encoded_input high = records.select({&pairs_.pairs[0], 1});
  const encoded_input low = records.select({&pairs_.pairs[1], 1});
  const std::vector<pair_unit> low_units = plan_units(low, engine.limits());

  running_plan first = engine.start({.whole = plan_units(high, engine.limits())});
  const running_plan second = engine.start({.whole = low_units});
  EXPECT_THAT(engine.scores(first), testing::ElementsAre(expected[0]));
  const running_plan third = engine.start({.cut = cut_pairs(low, low_units, 128)}, std::move(first));
  EXPECT_THAT(engine.scores(second), testing::ElementsAre(expected[1]));
  EXPECT_THAT(engine.scores(third), testing::ElementsAre(expected[1]));
}

TEST_P(aligner_test, a_score_beyond_32_bits_is_exact) {
  const std::vector<io::sequence> same = {{"id", std::string(4400, 'A')}};
  EXPECT_THAT(align({same, same, {{0, 0}}}, {.matrix = match_matrix(1'000'000, -1)}),
              testing::ElementsAre(4'400'000'000));
}

TEST_P(aligner_test, a_pair_that_spills_matches_the_reference) {
  add_related_pair(1024, 60'000, "ACGT");
  const scoring dna{.matrix = match_matrix(2, -3)};
  const encoded_input input = encode(pairs_, pairs_.pairs, dna);
  aligner engine({.backend = GetParam()}, input);
  // Told that memory is ample, the planner lays the long sequence along the seam.
  const auto units = plan_units_of_width(input, {.resident_warps = 1, .max_warps = 2, .max_shared_bytes = 1 << 30}, 2);
  ASSERT_GT(units[0].shared_bytes, engine.info().max_shared_bytes);
  engine.submit(units).wait();
  EXPECT_EQ(engine.scores(), reference(pairs_, dna));
}

TEST_P(aligner_test, scores_at_the_limit_of_compact_cells_are_exact) {
  if (!on_gpu()) GTEST_SKIP() << "too long for the CPU back end";
  const std::vector<io::sequence> same = {{"below", std::string(62'992, 'A')}, {"above", std::string(67'000, 'A')}};
  const workload work{same, same, {{0, 0}, {1, 1}}};
  const scoring rules{.matrix = match_matrix(127, -127), .gap_open = 127};
  const auto are_exact = testing::ElementsAre(62'992 * 127, 67'000 * 127);
  EXPECT_THAT(align(work, rules), are_exact);
  const encoded_input input = encode(work, work.pairs, rules);
  aligner uncut({.backend = GetParam()}, input);
  uncut.submit(plan_units(input, uncut.limits())).wait();
  EXPECT_THAT(uncut.scores(), are_exact);
}

TEST_P(aligner_test, real_proteins_get_their_expected_scores) {
  const std::string expected_path = test::data_file("expected/ecoli_yeast_10k.tsv.gz");
  if (expected_path.empty()) GTEST_SKIP() << "no protein data";
  workload work = read_workload(test::data_file("protein/ecoli_k12_UP000000625.fasta.gz"),
                                test::data_file("protein/yeast_UP000002311.fasta.gz"), expected_path);
  ASSERT_EQ(work.pairs.size(), 10'000U);
  if (!on_gpu()) work.pairs.resize(1000);

  const std::string table = io::read_text(expected_path);
  std::vector<std::int64_t> expected;
  for (io::line_reader lines(table, expected_path); expected.size() < work.pairs.size() && lines.next();) {
    expected.push_back(io::parse_integer(lines.line().substr(lines.line().rfind('\t') + 1)).value_or(-1));
  }
  EXPECT_EQ(align(work, {}), expected);
}

TEST_P(aligner_test, real_reads_match_the_reference) {
  const std::string path = test::data_file("reads/nanopore_250.fastq.gz");
  if (path.empty()) GTEST_SKIP() << "no reads";
  workload work = read_workload(path, path, "");
  const scoring dna{.matrix = match_matrix(2, -3), .gap_open = 5, .gap_extend = 2};
  if (on_gpu()) {
    const std::vector<std::int64_t> scores = align(work, dna);
    for (std::size_t i = 0; i < scores.size(); ++i) EXPECT_EQ(scores[i], 2 * std::ssize(work.queries[i].letters));
  }

  std::ranges::sort(work.targets, {}, [](const io::sequence& read) { return read.letters.size(); });
  work.queries = work.targets;
  ASSERT_EQ(work.queries.back().letters.size(), 27'504U);
  work.pairs = {{249, 0}, {50, 249}, {130, 131}};
  EXPECT_EQ(align(work, dna), reference(work, dna));
}

WARPLOOM_TEST_ON_BOTH(aligner_test);

}  // namespace
}  // namespace warploom::align
