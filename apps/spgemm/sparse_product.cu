#include "spgemm/sparse_product.hpp"

#include <warploom/warploom.cuh>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "common/runtime_support.hpp"
#include "spgemm/rows/giant_rows.cuh"
#include "spgemm/rows/place_rows.cuh"
#include "spgemm/rows/row_tasks.cuh"
#include "spgemm/rows/short_rows.cuh"
#include "spgemm/rows/survey_rows.cuh"

namespace warploom::spgemm {
namespace {

using app::at_once;

// Each further task costs a worker's others some registers, so an ordinary product gets only those that it needs.
using plain_runtime = runtime<survey_rows, count_rows, place_rows, compute_rows>;
using full_runtime = runtime<survey_rows, count_rows, place_rows, compute_rows,       // for ordinary rows,
                             count_short_rows, sum_short_rows, compute_short_rows,    // for short ones,
                             mark_giants, visit_products<mark_column>, count_giants,  // and for giants
                             compute_giants, visit_products<add_product>, list_columns>;

template <class Runtime>
constexpr bool has_extremes = std::is_same_v<Runtime, full_runtime>;

runtime_handle runtime_for(backend where, const extremes& found) {
  if (found.any()) return runtime_handle{full_runtime({.backend = where})};
  return runtime_handle{plain_runtime({.backend = where})};
}

}  // namespace

sparse_product::sparse_product(backend where, const io::csr_matrix& a, const io::csr_matrix& b)
    : sparse_product(where, a, b, find_extremes(a, b)) {}

sparse_product::sparse_product(backend where, const io::csr_matrix& a, const io::csr_matrix& b, const extremes& found)
    : totals_mailbox(where),
      runtime_owner(runtime_for(where, found)),
      extremes_(found),
      row_count_(a.rows),
      column_count_(b.columns),
      has_entries_(a.entries() != 0 && b.entries() != 0),
      a_(upload(a)),
      distinct_b_(&a == &b ? std::nullopt : std::optional(upload(b))),
      rows_(handle().make_buffer<product_row>(row_count_)),
      tiles_(handle().make_buffer<row_totals>((row_count_ + rows_per_tile - 1) / rows_per_tile)),
      c_{.row_offsets = handle().make_buffer<std::int32_t>(row_count_ + 1)},
      list_counts_(handle().make_buffer<std::uint32_t>(2)),
      other_rows_(handle().make_buffer<std::uint32_t>(found.many_short ? row_count_ : 0)),
      giant_rows_(handle().make_buffer<std::uint32_t>(found.giants)),
      giant_bitmaps_(handle().make_buffer<bitmap_word>(std::size_t{found.giants} * words_for(column_count_))),
      other_count_(row_count_) {}

sparse_product::device_matrix sparse_product::upload(const io::csr_matrix& matrix) {
  return {.row_offsets = handle().make_buffer(matrix.row_offsets),
          .columns = handle().make_buffer(matrix.column_indices),
          .values = handle().make_buffer(matrix.values)};
}

giant_list sparse_product::giants() const {
  const row_list listed{giant_rows_.data(), list_counts_.data() + 1};
  return {listed, giant_bitmaps_.data(), words_for(column_count_), extremes_.giants};
}

/// The rows stay in device memory, and are binned there.
template <class Task>
device_units<product_row> sparse_product::other_rows(std::size_t most_bytes) const {
  return {rows_.data(), other_count_, Task::demand_of(std::min(most_bytes, info().max_spill_bytes), INT32_MAX)};
}

/// Waits, so that the batches for the other rows know how many they have.
void sparse_product::count_short() {
  full_runtime& rt = app::runtime_of<full_runtime>::in(handle());
  const row_list others{other_rows_.data(), list_counts_.data()};
  const count_short_rows count{a_.view(), b_view(), counts().lengths, others};
  const batch counted = rt.submit_n(count, row_count_, at_once());
  const batch summed = rt.submit_n(sum_short_rows{{counts(), row_count_, totals()}, others}, tiles_.size(), at_once());
  app::wait_with_progress("counting", {{counted, row_count_}, {summed, tiles_.size()}});
  other_count_ = totals()->other_rows;
}

/// Finds C's row offsets. The batches follow each other on the device.
template <class Runtime>
void sparse_product::count_others(Runtime& rt) {
  const survey_rows survey{a_.view(), b_view(), other_rows_.data(),      rows_.data(),
                           counts(),  giants(), extremes_.giant_products};
  const count_rows count{a_.view(), b_view(), rows_.data(), counts()};
  const place_rows place{{counts(), row_count_, totals()}, giants()};

  batch surveyed;
  batch marked;
  batch counted;
  if (other_count_ != 0) {
    surveyed = rt.submit_n(survey, other_count_, at_once());
    submit_options how = at_once();
    if constexpr (has_extremes<Runtime>) {
      // Giants go first, and the other rows take the warps that they leave.
      const mark_giants mark{{{a_.view(), b_view(), giants()}, counts()}};
      if (extremes_.giants != 0) {
        marked = rt.submit(mark, device_indices{extremes_.giants, mark.needs(0), giants().count}, at_once());
        how = {.wait_for_stream = false, .overlap = true, .after = {surveyed}};
      }
    }
    counted = rt.submit(count, other_rows<count_rows>(count_rows::most_bytes(column_count_)), how);
  }
  const batch placed = rt.submit_n(place, tiles_.size(), at_once());
  app::wait_with_progress(
      "counting",
      {{surveyed, other_count_}, {counted, other_count_}, {marked, extremes_.giants}, {placed, tiles_.size()}});
}

void sparse_product::allocate(const row_totals& found) {
  if (found.entries > INT32_MAX) {
    throw std::length_error("the product has " + std::to_string(found.entries) + " entries; the limit is " +
                            std::to_string(INT32_MAX));
  }
  if (found.most_bytes > info().max_spill_bytes) {
    throw std::length_error("a row of the product needs " + std::to_string(found.most_bytes) +
                            " bytes to accumulate; the limit is " + std::to_string(info().max_spill_bytes));
  }
  if (c_.values.size() != found.entries) {
    c_.columns = handle().make_buffer<std::int32_t>(found.entries);
    c_.values = handle().make_buffer<double>(found.entries);
  }
}

template <class Runtime>
void sparse_product::compute_on(Runtime& rt) {
  if (extremes_.many_short) count_short();
  count_others(rt);
  const product_totals found = *totals();
  allocate(found.all);

  const csr_output c{c_.row_offsets.data(), c_.columns.data(), c_.values.data()};
  batch short_ones;
  batch giant_ones;
  batch others;
  if constexpr (has_extremes<Runtime>) {
    const compute_giants giant_task{{a_.view(), b_view(), giants()}, c};
    if (extremes_.many_short)
      short_ones = rt.submit_n(compute_short_rows{a_.view(), b_view(), c}, row_count_, at_once());
    if (found.giants != 0) giant_ones = rt.submit_n(giant_task, found.giants, at_once());
  }
  if (other_count_ != 0) {
    submit_options how = at_once();
    if (found.giants != 0) how = {.wait_for_stream = false, .overlap = true, .after = {short_ones}};
    others = rt.submit(compute_rows{a_.view(), b_view(), c}, other_rows<compute_rows>(found.all.most_bytes), how);
  }
  const std::uint32_t looked_at = extremes_.many_short ? row_count_ : 0;
  app::wait_with_progress("multiplying", {{short_ones, looked_at}, {others, other_count_}, {giant_ones, found.giants}});
}

void sparse_product::compute() {
  if (!has_entries_) return;  // the row offsets start as zeros
  if (extremes_.any()) return compute_on(app::runtime_of<full_runtime>::in(handle()));
  compute_on(app::runtime_of<plain_runtime>::in(handle()));
}

io::csr_matrix sparse_product::result() const {
  return {.rows = static_cast<std::int32_t>(row_count_),
          .columns = static_cast<std::int32_t>(column_count_),
          .row_offsets = c_.row_offsets.to_host(),
          .column_indices = c_.columns.to_host(),
          .values = c_.values.to_host()};
}

}  // namespace warploom::spgemm
