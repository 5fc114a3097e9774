#pragma once

#include <warploom/warploom.hpp>

#include <memory>

#include "io/csr_matrix.hpp"

namespace warploom::spgemm {

/// C = A * B in double precision on a Warploom runtime. C has sorted columns, and an entry wherever a product falls,
/// even if the sum there is zero.
class sparse_product {
 public:
  /// Starts a runtime and uploads the matrices. Throws std::invalid_argument if their shapes do not match.
  sparse_product(backend where, const io::csr_matrix& a, const io::csr_matrix& b);
  ~sparse_product();

  /// Computes C in device memory, from nothing but A and B, and blocks until it is there. Only the first call
  /// allocates. Throws std::length_error if C would have 2^31 entries or more, or a row too large for the spill pool.
  void compute();

  /// Downloads what `compute` made.
  [[nodiscard]] io::csr_matrix result() const;

  [[nodiscard]] runtime_info info() const;
  /// Frees the GPU for other kernels.
  void park();

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace warploom::spgemm
