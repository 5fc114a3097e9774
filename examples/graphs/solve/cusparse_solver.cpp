#include <cusparse.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "common/cuda_resources.hpp"
#include "solve/solvers.hpp"

namespace solve {
namespace {

using warploom::app::cuda_owner;
using warploom::app::device_array;

void require(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuSPARSE: ") + cusparseGetErrorString(status));
}

/// Calls `create(&handle, arguments...)`, and gives the handle to its owner.
template <class Owner, class Create, class... Arguments>
void create_in(Owner& owner, Create create, Arguments... arguments) {
  typename Owner::pointer handle = nullptr;
  require(create(&handle, arguments...));
  owner.reset(handle);
}

class analysed_solve {
 public:
  analysed_solve(const warploom::io::csr_matrix& lower, system_arrays arrays) : offsets_(lower.row_offsets) {
    create_in(handle_, cusparseCreate);
    require(cusparseSetStream(handle_.get(), stream_.get()));
    // cuSPARSE only reads these, but can set a matrix's attributes only if that is not const.
    create_in(matrix_, cusparseCreateCsr, lower.rows, lower.rows, std::ssize(lower.values), offsets_.data(),
              const_cast<std::int32_t*>(arrays.columns), const_cast<double*>(arrays.values), CUSPARSE_INDEX_32I,
              CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
    cusparseFillMode_t below = CUSPARSE_FILL_MODE_LOWER;
    require(cusparseSpMatSetAttribute(matrix_.get(), CUSPARSE_SPMAT_FILL_MODE, &below, sizeof below));
    create_in(right_side_, cusparseCreateConstDnVec, lower.rows, arrays.right_side, CUDA_R_64F);
    create_in(solution_, cusparseCreateDnVec, lower.rows, arrays.solution, CUDA_R_64F);
    create_in(analysis_, cusparseSpSV_createDescr);

    std::size_t bytes = 0;
    call(cusparseSpSV_bufferSize, &bytes);
    scratch_ = device_array<std::byte>(bytes);
    call(cusparseSpSV_analysis, scratch_.data());
  }

  void solve() const {
    call(cusparseSpSV_solve);
    stream_.synchronize();
  }

 private:
  /// The steps of a solve all start with the same arguments.
  template <class Step, class... More>
  void call(Step step, More... more) const {
    const double one = 1;
    require(step(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_.get(), right_side_.get(),
                 solution_.get(), CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, analysis_.get(), more...));
  }

  warploom::app::cuda_stream stream_;
  device_array<std::int32_t> offsets_;
  device_array<std::byte> scratch_;
  cuda_owner<cusparseHandle_t, cusparseDestroy> handle_;
  cuda_owner<cusparseSpMatDescr_t, cusparseDestroySpMat> matrix_;
  cuda_owner<cusparseConstDnVecDescr_t, cusparseDestroyDnVec> right_side_;
  cuda_owner<cusparseDnVecDescr_t, cusparseDestroyDnVec> solution_;
  cuda_owner<cusparseSpSVDescr_t, cusparseSpSV_destroyDescr> analysis_;
};

}  // namespace

solver solve_with_cusparse(const warploom::io::csr_matrix& lower, system_arrays arrays) {
  return [analysed = std::make_shared<analysed_solve>(lower, arrays)] { analysed->solve(); };
}

}  // namespace solve
