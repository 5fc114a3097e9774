#include <gmock/gmock.h>

#include <sstream>

#include "bench/picture/drawing.hpp"

namespace warploom::bench {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Not;

TEST(bench_timeline, is_the_last_batch_of_a_trace_on_a_typical_sm) {
  std::string events = R"({"ph":"M","pid":0},{"cat":"host","ts":0,"dur":1})";
  const auto add = [&](int batch, int sm, int start) {
    events += R"(,{"cat":"unit","dur":5,"pid":)" + std::to_string(sm) + R"(,"ts":)" + std::to_string(start) +
              R"(,"args":{"bytes":100,"slab_offset":512,"slab_bytes":256,"batch":)" + std::to_string(batch) + "}}";
  };
  add(1, 2, 0);
  add(2, 1, 100);
  for (const int start : {120, 110}) add(2, 2, start);
  for (const int start : {110, 120, 130}) add(2, 3, start);
  std::istringstream trace(R"({"traceEvents":[)" + events + "]}");

  const timeline view = timeline_of_trace(trace);
  EXPECT_EQ(view.total_us, 35);
  EXPECT_THAT(view.units, ElementsAre(FieldsAre(10, 15, 512, 256, 100), FieldsAre(20, 25, 512, 256, 100)));
}

TEST(bench_timeline, puts_a_launchs_blocks_in_the_lowest_free_place) {
  constexpr std::uint64_t epoch = 1ULL << 60;
  const std::vector<table_unit> units{{.words = 1}, {.words = 2}, {.words = 3}};
  const std::vector<stamp> stamps{
      {epoch + 1000, epoch + 9000, 0}, {epoch, epoch + 2000, 0}, {epoch + 3000, epoch + 4000, 0}};
  EXPECT_THAT(timeline_of_launch(units, stamps, 64).units,
              ElementsAre(FieldsAre(0, 2, 0, 64, 8), FieldsAre(1, 9, 64, 64, 4), FieldsAre(3, 4, 0, 64, 12)));
}

TEST(bench_picture, charts_the_measured_cases_and_no_others) {
  const arena_views arenas{"some/workload", 100'000, {{{0, 10, 0, 256, 200}}, 10}, {{{0, 30, 0, 1024, 200}}, 30}};
  const report results{.gpu = "A<B",
                       .cases = {{"replay/10k/small/flat", "warploom", 100, 100, true},
                                 {"replay/10k/small/flat", "packed", 80, 80, true},
                                 {"replay/10k/small/flat", "max-size", 300, 300, true}}};
  std::ostringstream out;
  draw_picture(arenas, results, out);
  EXPECT_THAT(out.str(), testing::AllOf(HasSubstr("Max-size launch: 30.0 µs"), HasSubstr(">10k/small/flat<"),
                                        HasSubstr(">0.80×<"), HasSubstr(">3.00×<"), HasSubstr("A&#60;B")));
  EXPECT_THAT(out.str(), Not(testing::AnyOf(HasSubstr("10k/small/sized"), HasSubstr("nan"), HasSubstr("inf"))));
}

}  // namespace
}  // namespace warploom::bench
