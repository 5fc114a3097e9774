#include "info/geometry.hpp"

#include <warploom/warploom.cuh>

namespace warploom::info {

struct do_nothing {
  using unit = unsigned;
  static constexpr bool portable = true;

  __host__ __device__ demand needs(unit) const { return {}; }
  __host__ __device__ void operator()(group&, unit) const {}
};

runtime_info empty_runtime_info(const options& settings) { return runtime<do_nothing>{settings}.info(); }

}  // namespace warploom::info
