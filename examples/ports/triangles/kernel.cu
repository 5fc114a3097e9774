#include "launch.cuh"
#include "triangles/body.cuh"

namespace ports::triangles {

__global__ void kernel(arguments on, const row* rows) {
  extern __shared__ unsigned table[];
  count_triangles(on, rows[blockIdx.x], table);
}

void launch(arguments on, const launch_request& request) {
  launch_blocks<kernel>(on, request, words_for(request.longest) * sizeof(unsigned));
}

}  // namespace ports::triangles
