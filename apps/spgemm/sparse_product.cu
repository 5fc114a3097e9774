#include "spgemm/sparse_product.hpp"

#include <warploom/warploom.cuh>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include "common/cuda_resources.hpp"
#include "common/runtime_support.hpp"
#include "spgemm/place_rows.cuh"
#include "spgemm/reference.hpp"
#include "spgemm/row_tasks.cuh"
#include "spgemm/survey_rows.cuh"

namespace warploom::spgemm {
namespace {

using product_runtime = runtime<survey_rows, count_rows, place_rows, compute_rows>;

/// Every buffer is complete when `make_buffer` returns, so no batch has stream work to wait for.
submit_options at_once() { return {.wait_for_stream = false}; }

struct uploaded_matrix {
  buffer<std::int32_t> row_offsets;
  buffer<std::int32_t> columns;
  buffer<double> values;

  uploaded_matrix(product_runtime& rt, const io::csr_matrix& matrix)
      : row_offsets(rt.make_buffer(matrix.row_offsets)),
        columns(rt.make_buffer(matrix.column_indices)),
        values(rt.make_buffer(matrix.values)) {}

  [[nodiscard]] csr_view view() const { return {row_offsets.data(), columns.data(), values.data()}; }
};

/// Where a unit leaves the totals for the host to read, with no copy in between.
class totals_mailbox {
 public:
  explicit totals_mailbox(backend where) {
    if (where == backend::cuda) pinned_ = app::pinned_array<row_totals>(1);
  }
  [[nodiscard]] row_totals* get() { return pinned_.size() != 0 ? pinned_.data() : &plain_; }

 private:
  app::pinned_array<row_totals> pinned_;
  row_totals plain_{};
};

}  // namespace

struct sparse_product::state {
  state(backend where, const io::csr_matrix& left, const io::csr_matrix& right)
      : row_count(left.rows),
        column_count(right.columns),
        has_entries(left.entries() != 0 && right.entries() != 0),
        totals(where),
        rt({.backend = where}),
        limits(rt.info()),
        a(rt, left),
        distinct_b(&left == &right ? std::nullopt : std::make_optional<uploaded_matrix>(rt, right)),
        rows(rt.make_buffer<product_row>(row_count)),
        tiles(rt.make_buffer<row_totals>((row_count + rows_per_tile - 1) / rows_per_tile)),
        row_offsets(rt.make_buffer<std::int32_t>(row_count + 1)) {}

  [[nodiscard]] csr_view b() const { return distinct_b ? distinct_b->view() : a.view(); }

  /// The rows stay in device memory, and are binned there.
  template <class Task>
  batch submit_rows(const Task& task, std::size_t most_bytes) {
    const demand most = Task::demand_of(std::min<std::size_t>(most_bytes, limits.max_spill_bytes), INT32_MAX);
    return rt.submit(task, device_units<product_row>{rows.data(), row_count, most}, at_once());
  }

  /// Finds C's row offsets. The three batches follow each other on the device.
  row_totals analyse() {
    batch surveyed = rt.submit_n(survey_rows{a.view(), b(), rows.data(), tiles.data()}, row_count, at_once());
    batch counted =
        submit_rows(count_rows{a.view(), b(), rows.data(), tiles.data()}, count_rows::most_bytes(column_count));
    batch placed = rt.submit_n(place_rows{rows.data(), tiles.data(), row_count, row_offsets.data(), totals.get()},
                               tiles.size(), at_once());
    surveyed.wait();
    app::wait_with_progress(counted, "counting", row_count);
    placed.wait();
    return *totals.get();
  }

  void compute() {
    if (!has_entries) return;  // the row offsets start as zeros
    const row_totals found = analyse();
    if (found.entries > INT32_MAX) {
      throw std::length_error("the product has " + std::to_string(found.entries) + " entries; the limit is " +
                              std::to_string(INT32_MAX));
    }
    if (found.most_bytes > limits.max_spill_bytes) {
      throw std::length_error("a row of the product needs " + std::to_string(found.most_bytes) +
                              " bytes to accumulate; the limit is " + std::to_string(limits.max_spill_bytes));
    }
    if (values.size() != found.entries) {
      columns = rt.make_buffer<std::int32_t>(found.entries);
      values = rt.make_buffer<double>(found.entries);
    }
    const compute_rows task{a.view(), b(), row_offsets.data(), columns.data(), values.data()};
    app::wait_with_progress(submit_rows(task, found.most_bytes), "multiplying", row_count);
  }

  std::uint32_t row_count;
  std::uint32_t column_count;
  bool has_entries;
  totals_mailbox totals;  // outlives the runtime, which drains when it goes
  product_runtime rt;
  runtime_info limits;
  uploaded_matrix a;
  std::optional<uploaded_matrix> distinct_b;
  buffer<product_row> rows;
  buffer<row_totals> tiles;
  buffer<std::int32_t> row_offsets;
  buffer<std::int32_t> columns;
  buffer<double> values;
};

sparse_product::sparse_product(backend where, const io::csr_matrix& a, const io::csr_matrix& b) {
  require_matching_shapes(a, b);
  state_ = std::make_unique<state>(where, a, b);
}

sparse_product::~sparse_product() = default;

void sparse_product::compute() { state_->compute(); }

io::csr_matrix sparse_product::result() const {
  return {.rows = static_cast<std::int32_t>(state_->row_count),
          .columns = static_cast<std::int32_t>(state_->column_count),
          .row_offsets = state_->row_offsets.to_host(),
          .column_indices = state_->columns.to_host(),
          .values = state_->values.to_host()};
}

runtime_info sparse_product::info() const { return state_->limits; }

void sparse_product::park() { state_->rt.park(); }

}  // namespace warploom::spgemm
