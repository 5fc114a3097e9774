#include "attention/body.cuh"
#include "launch.cuh"

namespace ports::attention {

__global__ void __launch_bounds__(512) kernel(arguments on, const row* rows) {
  extern __shared__ uint4 memory[];
  attend_to_sequence(on, rows[blockIdx.x], memory);
}

void launch(arguments on, const launch_request& request) {
  launch_blocks<kernel>(on, request, chunks_for(request.longest) * sizeof(uint4));
}

}  // namespace ports::attention
