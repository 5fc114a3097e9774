#include "launch.cuh"
#include "top_k/body.cuh"

namespace ports::top_k {
namespace {

template <unsigned Threads>
__global__ void __launch_bounds__(Threads) kernel(arguments on, const row* rows) {
  extern __shared__ uint4 memory[];
  select_best<Threads>(on, rows[blockIdx.x], memory);
}

template <unsigned Threads>
void launch_with(arguments on, const launch_request& request) {
  if constexpr (Threads < 1024) {
    if (request.threads != Threads) return launch_with<2 * Threads>(on, request);
  }
  launch_blocks<kernel<Threads>>(on, request, bytes_for_row(request.longest));
}

}  // namespace

void launch(arguments on, const launch_request& request) { launch_with<32>(on, request); }

}  // namespace ports::top_k
