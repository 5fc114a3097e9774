#include "align/engine/chunk_pipeline.hpp"

#include <gmock/gmock.h>

#include <random>

#include "align/run/reference.hpp"
#include "support/fixture.hpp"
#include "support/memory_use.hpp"

namespace warploom::align {
namespace {

class chunk_pipeline_test : public test::backend_test {
 protected:
  /// Of 0 to 11 residues.
  std::vector<io::sequence> peptides(std::size_t count) {
    std::vector<io::sequence> records(count);
    for (io::sequence& record : records) {
      record.letters.resize(random_() % 12);
      std::ranges::generate(record.letters, [&] { return "ACDEHKWY"[random_() % 8]; });
    }
    return records;
  }

  /// Returns how many chunks there were.
  static int expect_right_scores(const workload& work, std::size_t rank, std::size_t rank_count) {
    const scoring rules;
    chunk_pipeline chunks(work, rules, {.backend = GetParam()}, rank, rank_count);
    std::uint64_t shown = 0;
    std::uint64_t end = 0;
    int count = 0;
    while (const auto scored = chunks.next([&](std::uint64_t done) { shown = done; })) {
      EXPECT_EQ(scored->pairs.first, end);
      end = scored->pairs.end;
      std::vector<std::int64_t> expected;
      for (std::uint64_t at = scored->pairs.first + rank; at < end; at += rank_count) {
        const io::sequence& query = work.queries[at / work.targets.size()];
        const io::sequence& target = work.targets[at % work.targets.size()];
        expected.push_back(reference_score(query.letters, target.letters, rules));
      }
      EXPECT_EQ(scored->scores, expected) << "chunk " << count;
      EXPECT_EQ(shown, end);
      ++count;
    }
    EXPECT_EQ(end, work.queries.size() * work.targets.size());
    return count;
  }

  std::mt19937 random_{1};
};

TEST_P(chunk_pipeline_test, every_chunk_matches_the_reference) {
  // On the GPU, enough for chunks of the largest size to take over each other's memory.
  const std::size_t queries = on_gpu() ? 9000 : 150;
  EXPECT_GT(expect_right_scores({peptides(queries), peptides(101)}, 0, 1), 3);
}

TEST_P(chunk_pipeline_test, one_query_or_one_target_is_cut_into_chunks_too) {
  EXPECT_GT(expect_right_scores({peptides(1), peptides(7000)}, 0, 1), 2);
  EXPECT_GT(expect_right_scores({peptides(7000), peptides(1)}, 0, 1), 2);
}

TEST_P(chunk_pipeline_test, a_rank_takes_its_turn_of_the_pairs_and_may_have_none) {
  EXPECT_GT(expect_right_scores({peptides(70), peptides(101)}, 1, 3), 1);
  EXPECT_EQ(expect_right_scores({peptides(1), peptides(2)}, 2, 3), 1);
}

TEST_P(chunk_pipeline_test, ten_billion_pairs_take_little_memory_and_can_be_abandoned) {
  const workload work{peptides(100'000), peptides(100'000)};
  chunk_pipeline chunks(work, {}, {.backend = GetParam()});
  const double before = test::resident_mebibytes();
  for (int count = on_gpu() ? 1000 : 3; count > 0; --count) {
    ASSERT_TRUE(chunks.next([](std::uint64_t) {}));
  }
  // On the GPU, the scores alone of the pairs so far would take a gibibyte.
  EXPECT_LT(test::resident_mebibytes() - before, 400);
}

WARPLOOM_TEST_ON_BOTH(chunk_pipeline_test);

}  // namespace
}  // namespace warploom::align
