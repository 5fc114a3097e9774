// Registers the operators as torch.ops.ragged. ragged.py has PyTorch compile this file.
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

#include <limits>

#include "ragged.hpp"

namespace {

ragged::rows rows_of(const at::Tensor& values, const at::Tensor& offsets, const at::Tensor& results) {
  TORCH_CHECK(values.dim() == 1 && values.is_contiguous() && values.scalar_type() == at::kFloat,
              "values must be a contiguous vector of float32");
  TORCH_CHECK(values.numel() <= std::numeric_limits<int>::max(), "values must have fewer than 2^31 elements");
  TORCH_CHECK(
      offsets.dim() == 1 && offsets.is_contiguous() && offsets.scalar_type() == at::kLong && offsets.numel() > 0,
      "offsets must be a contiguous vector of int64, with one element more than there are rows");
  TORCH_CHECK(offsets.device() == values.device(), "offsets must be on the same GPU as values");
  return {.values = values.data_ptr<float>(),
          .offsets = offsets.data_ptr<std::int64_t>(),
          .results = results.data_ptr<float>(),
          .count = static_cast<std::size_t>(offsets.numel() - 1),
          .size = values.numel()};
}

at::Tensor softmax(const at::Tensor& values, const at::Tensor& offsets) {
  const c10::cuda::CUDAGuard on_device{values.device()};
  at::Tensor results = at::empty_like(values);
  ragged::softmax(rows_of(values, offsets, results), values.get_device(), c10::cuda::getCurrentCUDAStream());
  return results;
}

at::Tensor plain_softmax(const at::Tensor& values, const at::Tensor& offsets, std::int64_t longest,
                         std::int64_t threads) {
  const c10::cuda::CUDAGuard on_device{values.device()};
  at::Tensor results = at::empty_like(values);
  ragged::plain_softmax(rows_of(values, offsets, results), longest, threads, c10::cuda::getCurrentCUDAStream());
  return results;
}

}  // namespace

TORCH_LIBRARY(ragged, library) {
  library.def("softmax(Tensor values, Tensor offsets) -> Tensor");
  library.def("plain_softmax(Tensor values, Tensor offsets, int longest, int threads) -> Tensor");
  library.def("check() -> ()", [] { ragged::check(c10::cuda::current_device()); });
}

TORCH_LIBRARY_IMPL(ragged, CUDA, library) {
  library.impl("softmax", softmax);
  library.impl("plain_softmax", plain_softmax);
}
