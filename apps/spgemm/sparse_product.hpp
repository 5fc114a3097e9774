#pragma once

#include <cstdint>
#include <optional>

#include "common/runtime_owner.hpp"
#include "io/csr_matrix.hpp"
#include "spgemm/extremes.hpp"
#include "spgemm/layout.hpp"
#include "spgemm/totals_mailbox.hpp"

namespace warploom::spgemm {

/// C = A * B in double precision on a Warploom runtime. C has sorted columns, and an entry wherever a product falls,
/// even if the sum there is zero.
///
/// The mailbox is the first base so that it outlives the runtime, which drains when it goes.
class sparse_product : private totals_mailbox, public app::runtime_owner {
 public:
  /// Starts a runtime and uploads the matrices. Throws std::invalid_argument if their shapes do not match.
  sparse_product(backend where, const io::csr_matrix& a, const io::csr_matrix& b);

  /// Computes C in device memory, from nothing but A and B, and blocks until it is there. Only the first call
  /// allocates. Throws std::length_error if C would have 2^31 entries or more, or a row too large for the spill pool.
  void compute();

  /// Downloads what `compute` made.
  [[nodiscard]] io::csr_matrix result() const;

 private:
  struct device_matrix {
    buffer<std::int32_t> row_offsets;
    buffer<std::int32_t> columns;
    buffer<double> values;

    [[nodiscard]] csr_view view() const { return {row_offsets.data(), columns.data(), values.data()}; }
  };

  sparse_product(backend where, const io::csr_matrix& a, const io::csr_matrix& b, const extremes& found);

  device_matrix upload(const io::csr_matrix& matrix);
  [[nodiscard]] csr_view b_view() const { return distinct_b_ ? distinct_b_->view() : a_.view(); }
  [[nodiscard]] row_counts counts() const { return {c_.row_offsets.data() + 1, tiles_.data()}; }
  [[nodiscard]] giant_list giants() const;
  template <class Task>
  [[nodiscard]] device_units<product_row> other_rows(std::size_t most_bytes) const;
  void count_short();
  template <class Runtime>
  void count_others(Runtime& rt);
  template <class Runtime>
  void compute_on(Runtime& rt);
  void allocate(const row_totals& found);

  extremes extremes_;
  std::uint32_t row_count_;
  std::uint32_t column_count_;
  bool has_entries_;
  device_matrix a_;
  std::optional<device_matrix> distinct_b_;
  buffer<product_row> rows_;
  buffer<row_totals> tiles_;
  device_matrix c_;
  buffer<std::uint32_t> list_counts_;  // of the next two lists
  buffer<std::uint32_t> other_rows_;   // if the short rows have batches of their own
  buffer<std::uint32_t> giant_rows_;
  buffer<bitmap_word> giant_bitmaps_;
  std::uint32_t other_count_;  // the rows that are not known to be short
};

}  // namespace warploom::spgemm
