#pragma once

#include <cusparse.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "common/cuda_resources.hpp"
#include "io/csr_matrix.hpp"

namespace warploom::spgemm {

/// cuSPARSE declined a product, as it does when its work buffers would be too large.
struct cusparse_refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The rival: C = A * B by cusparseSpGEMM.
class cusparse_product {
 public:
  /// Uploads the matrices.
  cusparse_product(const io::csr_matrix& a, const io::csr_matrix& b);

  /// Runs every stage and blocks until C is in device memory. Only the first call allocates.
  void compute();

  [[nodiscard]] io::csr_matrix result() const;

 private:
  using descriptor = app::cuda_owner<cusparseSpMatDescr_t, cusparseDestroySpMat>;

  struct matrix {
    std::int32_t rows;
    std::int32_t columns;
    app::device_array<std::int32_t> row_offsets;
    app::device_array<std::int32_t> column_indices;
    app::device_array<double> values;

    [[nodiscard]] descriptor describe(std::size_t entries) const;
  };
  static matrix upload(const io::csr_matrix& from);

  app::cuda_stream stream_;
  app::cuda_owner<cusparseHandle_t, cusparseDestroy> handle_;
  matrix a_;
  matrix distinct_b_;
  matrix c_;
  descriptor a_descriptor_;
  descriptor b_descriptor_;
  app::device_array<std::byte> estimate_buffer_;
  app::device_array<std::byte> compute_buffer_;
};

}  // namespace warploom::spgemm
