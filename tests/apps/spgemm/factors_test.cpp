#include "spgemm/input/factors.hpp"

#include <gmock/gmock.h>

namespace warploom::spgemm {
namespace {

using testing::ElementsAre;

TEST(factors, an_ordinary_matrix_keeps_its_empty_rows_and_is_stored_once) {
  const io::coordinate_matrix a{1000, 1000, {{5, 7, 1}}};
  const factors made = make_factors(a, a);
  EXPECT_EQ(made.a, io::to_csr(a));
  EXPECT_EQ(&made.b(), &made.a);
}

TEST(factors, a_long_dimension_shrinks_to_the_indices_in_use) {
  for (const std::int32_t size : {100'000, 30'000'000, INT32_MAX}) {
    const io::coordinate_matrix a{size, size, {{size - 1, 40, 2}, {7, size - 1, 3}, {size - 1, 40, 4}}};
    const factors made = make_factors(a, a);
    EXPECT_THAT(made.rows.kept, ElementsAre(0, 7, size - 1));
    EXPECT_THAT(made.columns.kept, ElementsAre(0, 40, size - 1));
    EXPECT_EQ(made.a, io::to_csr(3, 4, {{1, 3, 3}, {2, 2, 6}}));
    EXPECT_EQ(made.b(), io::to_csr(4, 3, {{1, 2, 3}, {3, 1, 6}}));
  }
}

}  // namespace
}  // namespace warploom::spgemm
