#include "align/run/row_writer.hpp"

#include <gmock/gmock.h>

#include <array>
#include <sstream>

namespace warploom::align {
namespace {

workload two_by_four() { return {{{"p"}, {"q"}}, {{"a"}, {"b"}, {"c"}, {"d"}}}; }

constexpr std::array<std::int64_t, 8> eight_scores = {5, 9, 5, 5, /* q */ 0, 0, 3, 4'400'000'000};

std::string rows_in_chunks_of(std::size_t size, std::optional<std::size_t> top) {
  std::ostringstream text;
  const workload work = two_by_four();
  row_writer rows(work, top, text);
  for (std::size_t first = 0; first < eight_scores.size(); first += size) {
    const std::size_t count = std::min(size, eight_scores.size() - first);
    rows.write_chunk(first, std::span(eight_scores).subspan(first, count));
  }
  return text.str();
}

TEST(row_writer, the_rows_do_not_depend_on_where_chunks_end) {
  for (std::size_t size = 1; size <= eight_scores.size(); ++size) {
    EXPECT_EQ(rows_in_chunks_of(size, std::nullopt),
              "p\ta\t5\np\tb\t9\np\tc\t5\np\td\t5\nq\ta\t0\nq\tb\t0\nq\tc\t3\nq\td\t4400000000\n");
    EXPECT_EQ(rows_in_chunks_of(size, 3), "p\tb\t9\np\ta\t5\np\tc\t5\nq\td\t4400000000\nq\tc\t3\nq\ta\t0\n");
  }
}

TEST(row_writer, the_top_of_a_list_follows_its_order_and_counts_a_repeat_once) {
  workload work = two_by_four();
  work.pairs = {{1, 3}, {0, 2}, {1, 1}, {1, 1}, {0, 1}, {1, 0}};
  std::ostringstream text;
  row_writer(work, 2, text).write_listed(std::vector<std::int64_t>{4, 7, 8, 8, 7, 4});
  EXPECT_EQ(text.str(), "q\tb\t8\nq\td\t4\np\tc\t7\np\tb\t7\n");
}

TEST(row_writer, an_id_may_be_longer_than_its_buffer) {
  const std::string id(200'000, 'x');
  const workload work{.queries = {{"p"}}, .targets = {{"a"}, {id}, {"b"}}};
  std::ostringstream text;
  row_writer(work, std::nullopt, text).write_chunk(0, std::vector<std::int64_t>{1, 2, 3});
  EXPECT_TRUE(text.str() == "p\ta\t1\np\t" + id + "\t2\np\tb\t3\n");
}

}  // namespace
}  // namespace warploom::align
