#include "spgemm/cusparse_product.hpp"

#include <string>

namespace warploom::spgemm {
namespace {

void check(cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  const std::string cause = cusparseGetErrorString(status);
  if (status == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES) throw cusparse_refusal(cause);
  throw std::runtime_error("cuSPARSE failed: " + cause);
}

void* reserve(app::device_array<std::byte>& buffer, std::size_t bytes) {
  if (buffer.data() != nullptr && bytes <= buffer.size()) return buffer.data();
  std::size_t available = 0;
  std::size_t total = 0;
  WARPLOOM_APP_CUDA(cudaMemGetInfo(&available, &total));
  if (bytes > available) throw cusparse_refusal("it needs a work buffer of " + std::to_string(bytes >> 20) + " MiB");
  buffer = app::device_array<std::byte>(bytes + 1);  // never null, which would ask for the size again
  return buffer.data();
}

}  // namespace

cusparse_product::descriptor cusparse_product::matrix::describe(std::size_t entries) const {
  cusparseSpMatDescr_t made = nullptr;
  check(cusparseCreateCsr(&made, rows, columns, static_cast<std::int64_t>(entries), row_offsets.data(),
                          entries != 0 ? column_indices.data() : nullptr, entries != 0 ? values.data() : nullptr,
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  return descriptor(made);
}

cusparse_product::matrix cusparse_product::upload(const io::csr_matrix& from) {
  return {from.rows, from.columns, app::device_array(from.row_offsets), app::device_array(from.column_indices),
          app::device_array(from.values)};
}

cusparse_product::cusparse_product(const io::csr_matrix& a, const io::csr_matrix& b)
    : a_(upload(a)),
      distinct_b_(&a == &b ? matrix{} : upload(b)),
      c_{a.rows, b.columns, app::device_array<std::int32_t>(a.row_offsets.size())},
      a_descriptor_(a_.describe(a.entries())),
      b_descriptor_((&a == &b ? a_ : distinct_b_).describe(b.entries())) {
  c_.row_offsets.fill_bytes(0);
  cusparseHandle_t handle = nullptr;
  check(cusparseCreate(&handle));
  handle_.reset(handle);
  check(cusparseSetStream(handle, stream_.get()));
}

void cusparse_product::compute() {
  const descriptor c = c_.describe(0);
  cusparseSpGEMMDescr_t work = nullptr;
  check(cusparseSpGEMM_createDescr(&work));
  const app::cuda_owner<cusparseSpGEMMDescr_t, cusparseSpGEMM_destroyDescr> work_owner(work);

  // The three stages share their first eleven arguments.
  const double alpha = 1;
  const double beta = 0;
  const auto stage = [&](auto function, auto... buffer) {
    check(function(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha,
                   a_descriptor_.get(), b_descriptor_.get(), &beta, c.get(), CUDA_R_64F, CUSPARSE_SPGEMM_DEFAULT, work,
                   buffer...));
  };
  std::size_t bytes = 0;
  stage(cusparseSpGEMM_workEstimation, &bytes, nullptr);
  stage(cusparseSpGEMM_workEstimation, &bytes, reserve(estimate_buffer_, bytes));
  stage(cusparseSpGEMM_compute, &bytes, nullptr);
  stage(cusparseSpGEMM_compute, &bytes, reserve(compute_buffer_, bytes));

  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
  check(cusparseSpMatGetSize(c.get(), &rows, &columns, &entries));
  if (c_.values.size() != static_cast<std::size_t>(entries)) {
    c_.column_indices = app::device_array<std::int32_t>(entries);
    c_.values = app::device_array<double>(entries);
  }
  check(cusparseCsrSetPointers(c.get(), c_.row_offsets.data(), c_.column_indices.data(), c_.values.data()));
  stage(cusparseSpGEMM_copy);
  stream_.synchronize();
}

io::csr_matrix cusparse_product::result() const {
  return {c_.rows, c_.columns, c_.row_offsets.to_host(), c_.column_indices.to_host(), c_.values.to_host()};
}

}  // namespace warploom::spgemm
