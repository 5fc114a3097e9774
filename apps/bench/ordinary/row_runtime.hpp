// Warploom's side of the suites that run rows.
#pragma once

#include <cuda_runtime_api.h>
#include <warploom/warploom.hpp>

#include <functional>
#include <span>

#include "bench/ordinary/rows.hpp"

namespace warploom::bench {

/// What `needs` says besides a row's bytes.
struct row_hints {
  bool cost = true;        ///< the row's length
  bool auto_width = true;  ///< `auto_warps`, and otherwise one warp
};

/// A plan, with its task and its runtime.
struct planned_rows {
  std::function<batch(const submit_options&)> submit;
  std::function<batch(cudaStream_t)> launch;
};

/// A runtime for one body alone, so that no other sets its register budget.
class row_runtime {
 public:
  explicit row_runtime(row_body body);

  batch submit(row_arrays data, std::span<const row> rows, row_hints hints, const submit_options& how);
  batch launch(row_arrays data, std::span<const row> rows, row_hints hints, cudaStream_t stream);
  planned_rows make_plan(row_arrays data, std::span<const row> rows, row_hints hints);
  void park() { handle_.park(); }

 private:
  row_body body_;
  runtime_handle handle_;
};

}  // namespace warploom::bench
